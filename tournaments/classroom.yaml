# A class of untrusted bots. Needs bubblewrap.
# There is no seed, on purpose: a short one can be guessed. The run records a fresh one.
isolation: sandbox
rules: standard
games: 100
anchor: odds # always 1500, so that a rating means the same every term
limits: {move: 500ms, startup: 10s, memory: 512MB}
bots:
  - {folder: submissions}
  - odds
  - random
