"""Subtracts measurable luck from a heads-up score, as AIVAT does (Burch and others, 2018)."""
