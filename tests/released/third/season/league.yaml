terms: terms.yaml
seed: 23
games: 10
scoring: [2, 0]
roster: roster.csv
grades: {column: Dice, scale: {random: 50, reader: 100}}
bots:
  - {folder: in, source: moodle}
  - {folder: earlier, reference: true}
  - random
  - reader
