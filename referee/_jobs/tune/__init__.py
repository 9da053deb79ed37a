"""Searching a bot's options: what may vary, the search, and a model of what it found."""
