"""Thousands of games at once, for training. It needs only NumPy."""

from referee._encoding import decode, encode, observe
from referee.batch._tables import Step, Tables

__all__ = ["Step", "Tables", "decode", "encode", "observe"]
