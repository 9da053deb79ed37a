seed: 22
games: 2
terms: season/terms.yaml
format: gauntlet
bots: [talker.py, bluffer, reader, champion]
