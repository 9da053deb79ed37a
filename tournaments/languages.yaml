# Bots in JavaScript and C, three to a table. Needs node and cc.
rules: perudo
seed: 7
seats: 3
games: 120
bots:
  - odds
  - bluffer
  - {name: js, command: node ../bots/examples/javascript/odds.js, options: {bluffing: 0.15}}
  - {name: c, bot: ../bots/examples/c} # its bot.yaml says how to build and run it
