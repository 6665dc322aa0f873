"""Write this example's files beside it. The argument, if any, is the number of records."""

import sys
from pathlib import Path

from onefold.demo.duplicates import write_people

write_people(Path(__file__).parent, "people", int(sys.argv[1]) if sys.argv[1:] else 10_000)
