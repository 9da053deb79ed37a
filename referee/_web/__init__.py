"""The pages: a run's report, the replay viewer, and the table at which a person plays."""
