"""The rules engine. It does no I/O, reads no clock and rolls no dice."""
