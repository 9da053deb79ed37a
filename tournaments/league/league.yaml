# A class's season. Run it again whenever something new is handed in. Needs bubblewrap.
# There is no seed, on purpose: each update draws a secret one.
isolation: sandbox
rules: standard
games: 40
anchor: odds # always 1500, so that a rating means the same every week
limits: {move: 500ms, startup: 10s, memory: 512MB}
roster: roster.csv
withdrawn: []
grades: {column: Dice, games: 200, scale: {random: 0, starter: 50, reader: 80, champion: 100}}
bots:
  - {folder: ../submissions} # or the zip from your course's website
  - odds
  - random
