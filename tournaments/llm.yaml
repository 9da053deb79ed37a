# A language model against two house bots. It needs the llm extra, and a server at base_url:
# this address is Ollama's. For a hosted model, add api_key_env, the variable that holds its key.
rules: {dice: 2}
games: 20
games_per_match: 1 # a model remembers nothing, and short matches can all be in play at once
bots:
  - name: llama
    bot: llm
    options:
      model: llama3.2
      base_url: http://localhost:11434/v1
      budget: 500
      temperature: 0.7
      max_tokens: 1000
  - odds
  - random
