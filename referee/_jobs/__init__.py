"""How do I improve my bot? Checks, comparisons and the solver."""
