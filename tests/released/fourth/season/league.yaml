rules: {dice: 2}
games: 4
anchor: odds
roster: roster.csv
grades: {column: Dice, games: 20, scale: {random: 0, reader: 100}}
bots:
  - {folder: in}
  - odds
overrides:
  s1: {version: 1}
  s2: {grade: 85}
  s3: {upload: unclear name.py}
