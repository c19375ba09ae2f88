# The nineteenth-century club game, with every key spelled out. Only `bots` is required.
name: standard          # the results go to results/standard
rules: standard
games: 200              # for each pairing
seed: 42                # leave it out of a contest: bots can guess a small seed
format: round-robin
ranking: converged      # or online
workers: auto           # one for each core
sandbox: auto           # or required, or off
limits:
  move: 1s
  startup: 10s
  memory: 1GB
bots:
  - builtin:hoyle
  - builtin:greedy
  - {name: hasty, path: "builtin:sampler", options: {samples: 20}}
