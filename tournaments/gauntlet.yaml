# The first item meets each of the others, who do not meet one another.
format: gauntlet
seed: 1
anchor: odds
bots:
  - {name: cautious, bot: ../bots/examples/cautious.py}
  - random
  - odds
  - bluffer
  - reader
