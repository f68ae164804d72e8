"""Runs the `gnusmail` command, for `python -m gnusmail`."""

import sys

from gnusmail.cli.app import main

if __name__ == "__main__":
    sys.exit(main())
