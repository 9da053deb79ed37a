# The model benchmark, version 1. Put your models in place of llama, and change nothing else:
#   referee league tournaments/benchmark-1.yaml
# Every model gets the same deals, so scores from different copies of this file can be compared.
seed: 271828182845904523536028747135266249775
format: gauntlet
rules: standard
games: 100
games_per_match: 5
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
      budget: 10000 # calls in one update
      max_tokens: 1000
