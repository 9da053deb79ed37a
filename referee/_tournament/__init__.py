"""From a config to a run folder: seeds, matches, schedules, workers and the log."""
