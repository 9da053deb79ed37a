rules: {dice: 2}
games: 4
anchor: odds
bots: [odds]
