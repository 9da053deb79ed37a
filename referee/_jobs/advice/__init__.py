"""Advice that can be coded: the changes to try, a trial of each on logged rounds, and the best."""
