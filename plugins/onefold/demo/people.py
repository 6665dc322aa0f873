"""Invent people, and their relatives."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from importlib.resources import files
from itertools import accumulate
from random import Random

import polars as pl

GIVEN_NAMES = {
    "M": """Jean Pierre Michel André René Louis Jacques Roger Marcel Robert Claude Bernard Henri Georges Paul
        Daniel Maurice Joseph Raymond François Gérard Guy Lucien Alain Albert Charles Fernand Gilbert Serge
        Yves Émile Christian Gaston Léon Antoine Eugène Roland Gabriel Edmond Victor Armand Étienne""",
    "F": """Marie Jeanne Monique Jacqueline Simone Yvonne Madeleine Suzanne Denise Marguerite Odette Paulette
        Marcelle Germaine Thérèse Renée Yvette Françoise Lucienne Colette Andrée Nicole Hélène Louise Ginette
        Georgette Christiane Raymonde Alice Micheline Berthe Irène Solange Cécile Huguette Agnès""",
}
SURNAME_PIECES = (
    "Bar Bel Bou Bris Car Chau Cor Del Dur Fau Four Gal Gir Gran Jou Lan Mar Mon Per Pou Ren Rou Tar Val Ver",
    "a be ca chi da di fe ga gui la le li ma me mi na ne ni pa qui ra re ri sa se ta te ti va ve vi zo",
    "bert chet court dier let lin mand mont nard neau nier quet ret rin sac sier ssol tel ton val vin zel",
)
EARLIEST_BIRTH, BIRTH_DAYS = date(1920, 1, 1), 50 * 365


@dataclass(frozen=True)
class Person:
    surname: str
    given_names: tuple[str, ...]
    sex: str
    born: date
    code: str
    town: str
    area: str


class Population:
    def __init__(self, random: Random) -> None:
        self.random = random
        places = pl.read_csv(
            (files("onefold.geography") / "data/places.csv.gz").read_bytes(), infer_schema=False
        )
        communes = places.filter(~pl.col("area").str.starts_with("99")).drop_nulls("population")
        self.communes = communes.select("place", "name", "area").rows()
        self.inhabitants = list(accumulate(communes["population"].cast(int)))

    def person(self) -> Person:
        sex = self.random.choice("MF")
        born = EARLIEST_BIRTH + timedelta(self.random.randrange(BIRTH_DAYS))
        (commune,) = self.random.choices(self.communes, cum_weights=self.inhabitants)
        return Person(self.surname(), self._given_names(sex), sex, born, *commune)

    def surname(self) -> str:
        return "".join(self._skewed(pieces) for pieces in SURNAME_PIECES)

    def relative(self, of: Person) -> Person:
        """A sibling, a twin or a namesake child: the living who are most easily taken for the dead."""
        (kind,) = self.random.choices(("sibling", "twin", "namesake"), (7, 1, 2))
        sex = of.sex if kind == "namesake" else self.random.choice("MF")
        names = tuple(name for name in self._given_names(sex) if name not in of.given_names)
        if kind == "namesake":
            later = timedelta(self.random.randrange(20 * 365, 35 * 365))
            return replace(of, given_names=(of.given_names[0], *names[1:]), born=of.born + later)
        later = timedelta(0 if kind == "twin" else self.random.randrange(330, 10 * 365))
        return replace(of, given_names=names, sex=sex, born=of.born + later) if names else self.relative(of)

    def _given_names(self, sex: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._skewed(GIVEN_NAMES[sex]) for _ in range(self.random.randint(1, 3))))

    def _skewed(self, words: str) -> str:
        choices = words.split()
        return choices[int(len(choices) * self.random.random() ** 1.6)]
