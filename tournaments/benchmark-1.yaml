# The model benchmark, version 1. Add your models to `bots`, and change nothing else:
#   referee league tournaments/benchmark-1.yaml
# Each model plays the same 400 games' deals, so scores from different copies can be compared.
seed: 271828182845904523536028747135266249775
format: gauntlet
rules: standard
games: 100
games_per_match: 5
scoring: [1, 0] # the score is the share of games won
anchor: odds
bots:
  - odds
  - bluffer
  - reader
  - champion
  - name: llama
    bot: llm
    challenger: true
    options:
      model: llama3.2
      base_url: http://localhost:11434/v1 # Ollama's address
      budget: 8000 # calls in one update
      max_tokens: 1000
