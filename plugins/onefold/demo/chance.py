"""What the generators share: draws, slips of the hand, and writing a file."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random

KEYBOARD = ("1234567890", "qwertyuiop", "asdfghjkl", "zxcvbnm")
NEXT_KEYS = {
    key: row[max(at - 1, 0) : at] + row[at + 1 : at + 2] for row in KEYBOARD for at, key in enumerate(row)
}


class Chance(Random):
    def sometimes(self, rate: float) -> bool:
        return self.random() < rate

    def skewed[T](self, choices: Sequence[T], power: float = 1.6) -> T:
        """The earlier, the likelier."""
        return choices[int(len(choices) * self.random() ** power)]

    def word(self, pieces: Iterable[Sequence[str]]) -> str:
        """One piece from each list, where _ stands for none."""
        return "".join(map(self.skewed, pieces)).replace("_", "")

    def mistyped(self, text: str, rate: float) -> str:
        """A character dropped, doubled, swapped with the next, or taken from the key beside it."""
        if len(text) < 3 or not self.sometimes(rate):
            return text
        at = self.randrange(len(text) - 1)
        one, following = text[at], text[at + 1]
        beside = self.choice(NEXT_KEYS.get(following, following))
        slips = (one, one + following * 2, following + one, one + beside, one + beside)
        return text[:at] + self.choice(slips) + text[at + 2 :]

    def blanked(self, text: str, rate: float) -> str:
        return "" if self.sometimes(rate) else text


def words(text: str) -> list[str]:
    return text.split()


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]], delimiter: str = ",") -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow(header)
        writer.writerows(rows)
