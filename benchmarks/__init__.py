"""Measurements for docs/, as ratios within one run."""
