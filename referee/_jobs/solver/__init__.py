"""Game values and best responses, for one heads-up round."""
