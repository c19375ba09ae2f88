"""The training of `builtin:master`, as docs/search.md tells: python -m training.master"""
