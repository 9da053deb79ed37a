"""Searches a bot's options: their ranges, the search, and a model of the scores that it found."""
