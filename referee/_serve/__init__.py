"""A league that is kept running, with a door for uploads and a screen for the room."""
