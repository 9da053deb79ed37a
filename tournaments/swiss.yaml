# Three rounds, each pairing entrants on like scores. With seven, one has a bye each round.
format: swiss
swiss_rounds: 3
seed: 2
games: 100
bots:
  - reader
  - bluffer
  - odds
  - {name: trusting, bot: odds, options: {threshold: 0.15}}
  - {name: wary, bot: odds, options: {threshold: 0.7}}
  - {name: cautious, bot: ../bots/examples/cautious.py}
  - random
