rules: {dice: 3}
seed: 123456789012345678901234567890
games: 2
bots:
  - {bot: weighted.py, files: [doubt.txt]}
  - {folder: handed-in}
  - odds
