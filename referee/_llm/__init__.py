"""Language models as players: the prompt, the parsing of replies, the calls and their cost."""
