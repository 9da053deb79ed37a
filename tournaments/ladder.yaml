# The house bots, every pair heads-up. docs/house-bots.md gives the result.
rules: standard
seed: 2
games: 1000
anchor: odds
bots: [random, odds, bluffer, reader, champion]
