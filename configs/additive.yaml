# The dealer hears the size of the discard before answering, and must then exchange a card too.
# The bonus adds to a vole. This one is a gauntlet: only hoyle's pairings are played.
rules: additive
games: 200
format: gauntlet
challengers: [hoyle]
bots:
  - builtin:hoyle
  - builtin:greedy
  - builtin:random
