# Nobody must trump, and the bonus goes to an elder who wins with no exchange.
# For the club's bonus instead, write rules: {preset: casual, bonus: against_vulnerable}
rules: casual
games: 200
bots:
  - builtin:hoyle
  - builtin:greedy
  - builtin:random
