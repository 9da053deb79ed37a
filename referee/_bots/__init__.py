"""Describes a bot without running it: its kind, its files, and the registry of installed bots."""
