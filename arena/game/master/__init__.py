"""The judgement behind `builtin:master`: four small policy networks, trained on real outcomes."""
