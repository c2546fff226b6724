"""``python -m spikefront`` is the ``spikefront`` command."""

import sys

from spikefront.cli import main

if __name__ == "__main__":
    sys.exit(main())
