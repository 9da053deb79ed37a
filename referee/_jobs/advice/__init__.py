"""Advice that can be coded: the changes to try, what each would gain, and the best of them."""
