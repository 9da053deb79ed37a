# Seeded in the order listed, so the first two have byes.
format: knockout
seed: 3
games: 100
bots:
  - reader
  - bluffer
  - odds
  - {name: cautious, bot: ../bots/examples/cautious.py}
  - {name: wary, bot: odds, options: {threshold: 0.7}}
  - random
