# Run it with: arena run config.yaml
rules: standard   # or casual, or additive
games: 200        # for each pairing, played in pairs with the same cards
bots:
  - my_bot.py
  - builtin:hoyle
  - builtin:greedy
  - builtin:random
