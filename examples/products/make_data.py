"""Write this example's files beside it. The argument, if any, is the number of products."""

import sys
from pathlib import Path

from onefold.demo.products import write_products

write_products(Path(__file__).parent, "products", int(sys.argv[1]) if sys.argv[1:] else 3_000)
