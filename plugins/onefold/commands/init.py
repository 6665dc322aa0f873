"""`onefold init`."""

import sys
from pathlib import Path

from onefold.guessing.job import guess_configuration


def init(paths: list[Path]) -> None:
    # A configuration is UTF-8, whatever the terminal's encoding.
    sys.stdout.buffer.write(guess_configuration(paths).encode())
