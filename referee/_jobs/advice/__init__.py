"""The review's advice: changes to a bot's play, and how much each would gain."""
