isolation: none
seed: 13
games: 2
rules: {dice: 1}
format: gauntlet
anchor: odds
roster: roster.csv
bots: [{folder: in}, {folder: gradescope}, odds]
