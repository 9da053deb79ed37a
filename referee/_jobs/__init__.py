"""The work behind each command. A job is a function that returns a result and prints nothing."""
