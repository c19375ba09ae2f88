"""Make the master's weights again, from fixed seeds: python -m training.master

The networks first copy the expert. They then improve by policy gradient on real outcomes, with a
bonus for mixing that fades. The weights are saved as it goes.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # read when numpy loads

from arena.game.master.networks import WEIGHTS
from training.master.course import train

train(WEIGHTS)
