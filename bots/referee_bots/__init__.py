"""The house bots. They are baselines, so their play never changes once released."""
