seed: 21
games: 6
games_per_match: 2
seats: 3
rules: {dice: 3, ones: wild, opener: next, first: rotate, raises: quantity_only, open_on_ones: false, talk: true}
scoring: [5, 3, 1]
isolation: none
bots: [talker.py, odds, master]
