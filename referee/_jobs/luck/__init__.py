"""Taking luck that can be known out of a heads-up score, as AIVAT does (Burch and others, 2018)."""
