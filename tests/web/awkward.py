"""Awkward names and bots, for the pages to cope with."""

from tests.playing import program

HOSTILE = "</script><img src=x onerror=alert(1)><!--games-->"

# Its note gives its cup away.
TALKER = program(f"reply['note'] = {HOSTILE!r} + ' I hold ' + str(view['dice'])")
