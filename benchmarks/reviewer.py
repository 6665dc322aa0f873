"""A simulated reviewer, who answers from the truth through `labels next` and `labels import`."""

import csv
import random
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.measuring import onefold

ROUNDS = 10


def answer(
    home: str,
    config: Path,
    count: int,
    is_same: Callable[[dict[str, str]], bool | None],
    slips: float = 0,
    seed: int = 0,
) -> None:
    """`slips` is the share of the answers that are wrong."""
    wrong = [turn < slips * count for turn in range(count)]
    random.Random(seed).shuffle(wrong)
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as folder:
            sheet = Path(folder, "pairs.csv")
            onefold(home, "labels", "next", config, sheet, f"--count={count // ROUNDS}")
            with sheet.open(encoding="utf-8-sig", newline="") as file:
                pairs = list(csv.DictReader(file))
            rows = [
                (pair["left_id"], pair["right_id"], _verdict(is_same(pair), wrong.pop())) for pair in pairs
            ]
            with sheet.open("w", newline="") as file:
                csv.writer(file).writerows([("left_id", "right_id", "verdict"), *rows])
            onefold(home, "labels", "import", config, sheet)


def _verdict(is_same: bool | None, slips: bool) -> str:
    return "unsure" if is_same is None else "same" if is_same != slips else "different"
