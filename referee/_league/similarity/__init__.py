"""Which entrants may have copied from each other."""
