# House bots, a Python file and a stand-alone program, every pair heads-up.
rules: standard
seed: 42
games: 200
bots:
  - odds
  - bluffer
  - reader
  - {name: cautious, bot: ../bots/examples/cautious.py}
  - {name: standalone, command: python3 ../bots/examples/standalone.py}
