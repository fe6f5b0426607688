"""`python -m fxreel` is the `fxreel` command."""

from fxreel.cli.main import main

main()
