# The strongest bundled bots, on deals that no training has seen. It takes about ten minutes.
games: 4000
seed: held-out
bots:
  - builtin:expert
  - builtin:sampler
  - builtin:hoyle
