# The weights fit one table size and one set of rules: those in train.py.
rules: {dice: 1}
seed: 1
games: 400
bots:
  - {name: learner, bot: bot.py}
  - random
  - odds
