# The house bots, three at a table. docs/house-bots.md gives the result.
rules: standard
seats: 3
seed: 3
games: 300
anchor: odds
bots: [random, odds, bluffer, reader, champion]
