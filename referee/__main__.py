"""`python -m referee` is the `referee` command."""

from referee._cli import main

main()
