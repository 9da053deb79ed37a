"""Plays matches and blocks, derives their dice from the seed, and verifies logged games."""
