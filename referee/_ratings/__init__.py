"""Figures from games: ratings, intervals, the sequential test and each bot's style."""
