"""Write a death register and a client file, with the mistakes that such files have."""

import csv
import unicodedata
from dataclasses import replace
from datetime import date
from pathlib import Path
from random import Random

from onefold.demo.people import Person, Population
from onefold.readers.insee import DEATH, LAYOUT

DECEASED, RELATIVES = 0.1, 0.05  # shares of the clients
# The stock, then three months, each with its share of the deaths.
DEATH_FILES = {
    "deces-2024.txt": 85,
    "deces-2025-m01.txt": 5,
    "deces-2025-m02.txt": 5,
    "deces-2025-m03.txt": 5,
}
HEADER = ("Client", "Nom", "Nom de naissance", "Prénoms", "Sexe", "Né le", "Né à", "Département")
CONFIG = """\
name: {name}
link: [clients, deaths]
fields:
  surname: surname
  given_names: given_names
  sex: sex
  birth_date: birth_date
  birth_place: birth_place
sources:
  clients:
    files: clients*.csv
    id: Client
    columns:
      surname: [Nom de naissance, Nom]
      given_names: Prénoms
      sex: Sexe
      birth_date: Né le
      birth_place: {{town: Né à, department: Département}}
  deaths:
    files: deaths/deces-*
    format: insee-deaths
"""

Link = tuple[str, str]  # a client's id, and the act number of their death


def write_sample(folder: Path, name: str, size: int, seed: int = 0) -> set[Link]:
    """Writes linkage.yml and its files, and returns the true links."""
    random = Random(seed)
    population = Population(random)
    dead = [population.person() for _ in range(size)]
    deaths = _write_register(folder / "deaths", dead, random)

    rows, truth = [], set()
    for number, act in enumerate(random.sample(range(size), size), 1):
        client, draw = f"C{number:07}", random.random()
        if draw < DECEASED:
            person = dead[act]
            truth.add((client, str(act + 1)))
        else:
            person = population.relative(dead[act]) if draw < DECEASED + RELATIVES else population.person()
        rows.append((client, *_as_typed(person, population)))
    for file_name, header, lines in (
        ("clients.csv", HEADER, rows),
        ("truth.csv", ("left_id", *DEATH), [(client, *deaths[act], act) for client, act in sorted(truth)]),
    ):
        with (folder / file_name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=";").writerows([header, *lines])
    (folder / "linkage.yml").write_text(CONFIG.format(name=name), encoding="utf-8")
    return truth


def _write_register(folder: Path, dead: list[Person], random: Random) -> dict[str, tuple[str, ...]]:
    """Returns the date and place of each act."""
    lines: dict[str, list[str]] = {name: [] for name in DEATH_FILES}
    deaths: dict[str, tuple[str, ...]] = {}
    for act, person in enumerate(dead, 1):
        (month,) = random.choices(range(len(DEATH_FILES)), list(DEATH_FILES.values()))
        died = date(2025 if month else 2024, month or random.randint(1, 12), random.randint(1, 28))
        cells = (
            f"{person.surname}*{' '.join(person.given_names)}/", "1" if person.sex == "M" else "2",
            f"{person.born:%Y%m%d}", person.code, person.town, "",
            f"{died:%Y%m%d}", random.choice(dead).code, str(act),
        )  # fmt: skip
        deaths[str(act)] = cells[-3:-1]
        widths = (last - first + 1 for first, last, _ in LAYOUT.values())
        line = "".join(
            f"{_capitals(cell):{width}.{width}}" for cell, width in zip(cells, widths, strict=True)
        )
        lines[list(DEATH_FILES)[month]].append(f"{line}\n")
    folder.mkdir(parents=True, exist_ok=True)
    for name, held in lines.items():
        (folder / name).write_text("".join(held), encoding="utf-8")
    return deaths


def _as_typed(person: Person, population: Population) -> tuple[str, ...]:
    random = population.random

    def sometimes(rate: float) -> bool:
        return random.random() < rate

    def spelt(word: str) -> str:
        at = random.randrange(len(word))
        return (
            word[:at] + random.choice(["", word[at] * 2, "e"]) + word[at + 1 :] if sometimes(0.04) else word
        )

    if sometimes(0.02):
        person = replace(person, born=person.born.replace(day=random.randint(1, 28)))
    surname, birth_name = spelt(person.surname), ""
    if person.sex == "F" and sometimes(0.5):
        surname, birth_name = population.surname(), "" if sometimes(0.05) else surname
    given_names = " ".join(map(spelt, person.given_names[: 1 if sometimes(0.6) else None]))
    if sometimes(0.01):
        surname, given_names = given_names, surname
    town = "" if sometimes(0.05) else spelt(person.town).replace("Saint", random.choice(["Saint", "St"]))
    sex, area = "" if sometimes(0.03) else person.sex, "" if sometimes(0.2) else person.area
    return surname, birth_name, given_names, sex, f"{person.born:%d/%m/%Y}", town, area


def _capitals(text: str) -> str:
    return unicodedata.normalize("NFKD", text.upper()).encode("ascii", "ignore").decode()
