rules: {preset: pirates, dice: 2}
seed: 42
seats: 3
games: 6
games_per_match: 2
format: round_robin
duplicate: true
isolation: process
limits: {move: 5.0, startup: 10, memory: 512MB}
bots:
  - bluffer
  - {name: Zoë, bot: veteran.py, options: {nerve: 0.3}}
  - {name: program, command: python program.py, options: {salt: 1}}
