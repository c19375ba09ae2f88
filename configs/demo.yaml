# A first tournament, over in a few seconds: arena run configs/demo.yaml
games: 200
seed: 1
bots:
  - builtin:expert
  - builtin:hoyle
  - builtin:greedy
  - builtin:random
