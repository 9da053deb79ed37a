# Four seats: a balanced sample of 14 of the 35 possible tables.
rules: bluff
seats: 4
tables: 14
seed: 4
games: 40
bots:
  - random
  - bluffer
  - reader
  - odds
  - {name: odds-20, bot: odds, options: {threshold: 0.2}}
  - {name: odds-60, bot: odds, options: {threshold: 0.6}}
  - {name: odds-80, bot: odds, options: {threshold: 0.8}}
