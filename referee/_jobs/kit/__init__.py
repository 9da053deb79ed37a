"""The class kit: what an instructor hands out, and the autograder in it."""
