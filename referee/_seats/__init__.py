"""How a bot is run: inline, in a process or in a sandbox."""
