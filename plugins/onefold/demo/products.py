"""Write two shops' catalogues. Makers sell ranges of models that differ by a digit, a size or a colour."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from string import ascii_uppercase

from onefold.demo.chance import Chance, words, write_csv

BRAND = [
    words("Al Bel Cor Dyn Ev Fal Gen Hel Ion Kor Lum Mer Nov Or Pix Quan Ros Syl Tek Ul Vol Wen Xan Zen"),
    words("_ a i o e ar en ul"),
    words("tron ex ix a on is tec via ium ora"),
]
# Two shops' words for one kind of product, its usual price, its unit in two spellings, and its sizes.
KINDS = (
    ("LED TV", "Television", 350, ('"', "-inch"), (32, 43, 50, 55, 65)),
    ("Portable SSD", "External Solid State Drive", 60, ("GB", " GB"), (250, 500, 1000, 2000)),
    ("Wireless Headphones", "Bluetooth Headset", 80, ("h", " hours"), (20, 30, 40)),
    ("Microwave Oven", "Countertop Microwave", 110, ("W", " Watt"), (700, 900, 1100)),
    ("Digital Camera", "Compact Camera", 420, ("MP", " Megapixel"), (16, 20, 24)),
    ("Laptop", "Notebook PC", 700, ("GB", " GB RAM"), (8, 16, 32)),
    ("Cordless Drill", "Drill Driver Kit", 90, ("V", "-Volt"), (12, 18, 20)),
    ("Coffee Maker", "Drip Coffee Machine", 55, ("-Cup", " cups"), (5, 10, 12)),
    ("Monitor", "LCD Display", 170, ('"', " in."), (22, 24, 27, 32)),
    ("Refrigerator", "Fridge Freezer", 950, (" cu. ft.", " Cubic Feet"), (18, 21, 25)),
    ("HDMI Cable", "HDMI Lead", 9, ("ft", " Feet"), (3, 6, 10, 25)),
    ("Power Bank", "Portable Charger", 25, ("mAh", " mAh"), (5000, 10000, 20000)),
)
COLOURS = {"Black": "BK", "White": "WH", "Silver": "SL", "Blue": "BL", "Red": "RD"}
SERIES = words("Pro Ultra Max Classic Elite Air Prime Studio Sport Edge Flex One Nano Vista Pulse Core Aero")
FEATURES = """energy saving,compact design,two-year warranty,quick start,low noise,easy to clean,lightweight,
brushed finish,auto shut-off,travel case included,recycled materials,heavy duty,slim profile,touch controls,
status light,app control,fast charging,child lock,wall mountable,scratch resistant""".replace("\n", "").split(
    ","
)
PITCHES = ("Free shipping.", "Ships in 24 hours.", "Best seller!", "Limited stock.", "", "")
CONFIG = """\
name: {name}
link: [shop, market]
cardinality: one_to_one
fields:
  name: text
  description: text
  brand: organisation
  price: number
sources:
  shop:
    files: shop.csv
    id: sku
  market:
    files: market.csv
    id: Listing
    columns:
      name: Title
      description: Details
      brand: Manufacturer
"""


@dataclass(frozen=True)
class Product:
    brand: str
    series: str
    code: tuple[str, ...]
    # These two, in each shop's words.
    kind: tuple[str, str]
    size: tuple[str, ...]
    colour: str
    features: list[str]
    price: float


def write_products(folder: Path, name: str, size: int, seed: int = 0) -> set[tuple[str, str]]:
    """Writes linkage.yml, truth.csv and two catalogues out of `size` products, and returns the true links."""
    chance = Chance(seed)
    products = list(islice(_products(chance, size), size))
    shop, market = (
        {
            at: f"{letter}{number:07}"
            for number, at in enumerate(chance.sample(range(size), int(size * share)), 1)
        }
        for letter, share in (("S", 0.7), ("L", 0.8))
    )
    write_csv(
        folder / "shop.csv",
        ("sku", "name", "description", "brand", "price"),
        ((key, *_in_shop(products[at], chance)) for at, key in shop.items()),
    )
    write_csv(
        folder / "market.csv",
        ("Listing", "Title", "Details", "Manufacturer", "Price"),
        ((key, *_on_market(products[at], chance)) for at, key in market.items()),
    )
    truth = {(key, market[at]) for at, key in shop.items() if at in market}
    write_csv(folder / "truth.csv", ("left_id", "right_id"), sorted(truth))
    (folder / "linkage.yml").write_text(CONFIG.format(name=name), encoding="utf-8")
    return truth


def _products(chance: Chance, size: int) -> Iterator[Product]:
    brands = [(chance.word(BRAND), chance.sample(KINDS, 3)) for _ in range(5 + int(size**0.5))]
    while True:
        brand, kinds = chance.skewed(brands)
        kind, other_kind, usual_price, units, sizes = chance.choice(kinds)
        series, letters = (
            chance.choice(SERIES),
            "".join(chance.choices(ascii_uppercase, k=chance.randint(2, 3))),
        )
        first, features = chance.randrange(10, 900), chance.sample(FEATURES, 4)
        base = usual_price * chance.lognormvariate(0, 0.35)
        for generation, step, colour in product(
            range(chance.skewed((1, 2))),
            chance.sample(range(len(sizes)), chance.skewed((1, 2, 3))),
            chance.sample(list(COLOURS), chance.skewed((1, 1, 2, 3))),
        ):
            code = letters, f"{first + generation}{step}", COLOURS[colour]
            spelt = tuple(f"{sizes[step]}{unit}" for unit in units)
            price = base * 1.3**step * 1.15**generation
            yield Product(brand, series, code, (kind, other_kind), spelt, colour, features, price)


def _in_shop(item: Product, chance: Chance) -> tuple[str, ...]:
    code = "{}-{}{}".format(*item.code)
    name = f"{item.brand} {item.series} {item.size[0]} {item.kind[0]}, {item.colour}"
    description = f"{item.kind[0]} {code} with {', '.join(item.features)}. {item.colour} finish."
    price = chance.blanked(f"${round(item.price) - 0.01:,.2f}", 0.1)
    return name + chance.blanked(f" - {code}", 0.15), chance.blanked(description, 0.05), item.brand, price


def _on_market(item: Product, chance: Chance) -> tuple[str, ...]:
    """Each seller writes a title in a way of their own."""
    code = chance.skewed(("{}{}{}", "{}-{}{}", "{}{}", "{} {} {}", "{}-{}/{}")).format(*item.code)
    details = [
        chance.blanked(code, 0.2),
        chance.blanked(item.series, 0.3),
        chance.blanked(chance.choice(item.size), 0.15),
        chance.mistyped(chance.choice(item.kind), 0.04),
    ]
    if chance.sometimes(0.4):
        chance.shuffle(details)
    words = (
        chance.blanked("NEW", 0.9),
        chance.blanked(item.brand, 0.08),
        *details,
        chance.blanked(chance.choice(("{}", "({})", "- {}")).format(item.colour), 0.3),
    )
    title = " ".join(filter(None, words))
    features = "; ".join(chance.sample(item.features, chance.randint(1, 3))).capitalize()
    price = item.price * chance.lognormvariate(-0.05, 0.12)
    return (
        chance.skewed((title, title, title.lower(), title.upper())),
        chance.blanked(f"{features}. {chance.choice(PITCHES)}".strip(), 0.35),
        chance.blanked(item.brand + chance.skewed(("", " Inc.", " Electronics", " Corp")), 0.3),
        chance.blanked(chance.skewed(("{:.2f}", "{:.0f}", "USD {:,.2f}", "{:,.2f} $")).format(price), 0.15),
    )
