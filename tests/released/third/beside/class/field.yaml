rules: {dice: 2}
seed: 4
games: 2
bots:
  - ../bots/far.py
  - ../bots/project/bot
  - hungry.py
  - odds
