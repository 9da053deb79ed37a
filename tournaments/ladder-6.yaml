# The house bots, six at a table. docs/house-bots.md gives the result.
rules: standard
seats: 6
seed: 6
games: 600
anchor: odds
bots:
  - random
  - odds
  - bluffer
  - reader
  - champion
  - {name: odds-20, bot: odds, options: {threshold: 0.2}}
