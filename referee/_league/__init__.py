"""A league: each entrant's versions, the games that they have yet to play, and the results."""
