"""Write two files of people, in which many appear more than once, as clerks and web forms record them."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from itertools import islice
from pathlib import Path

from anyascii import anyascii

from onefold.demo.chance import Chance, write_csv
from onefold.demo.residents import STREET_KINDS, Home, Region, Resident

HEADERS = {
    "customers": "Customer ID,First name,Last name,Date of birth,Address,ZIP,City,Email,Phone",
    "members": "member_no,forename,surname,dob,street,postal_code,town,e_mail,mobile",
}
RECORDS_A_PERSON = {1: 62, 2: 24, 3: 8, 4: 3, 5: 2, 8: 1}  # and their shares
SOUNDS = (("ph", "f"), ("ck", "k"), ("son", "sen"), ("ey", "y"), ("ll", "l"), ("ei", "ie"), ("z", "s"))
PHONES = ("({}) {}-{}", "{}-{}-{}", "{}{}{}", "+1 {} {} {}", "{}.{}.{}")
CONFIG = """\
name: {name}
dedupe: [customers, members]
fields:
  given_names: given_names
  surname: surname
  birth_date: birth_date
  address: address
  postcode: postcode
  town: place
  email: email
  phone: phone
sources:
  customers:
    files: customers.csv
    id: Customer ID
    date_order: month_first
    columns:
      given_names: First name
      surname: Last name
      birth_date: Date of birth
      postcode: ZIP
      town: City
  members:
    files: members.csv
    id: member_no
    columns:
      given_names: forename
      birth_date: dob
      address: street
      postcode: postal_code
      email: e_mail
      phone: mobile
"""


def write_people(folder: Path, name: str, size: int, seed: int = 0) -> dict[str, int]:
    """Writes linkage.yml, `size` records and truth.csv, and returns the person behind each id."""
    chance = Chance(seed)
    records = list(islice(_records(Region(chance, size)), size))
    chance.shuffle(records)
    ids = [f"{source[0].upper()}{number:07}" for number, (_, source, _) in enumerate(records, 1)]
    for wanted, header in HEADERS.items():
        rows = (
            (key, *cells) for key, (_, source, cells) in zip(ids, records, strict=True) if source == wanted
        )
        write_csv(folder / f"{wanted}.csv", header.split(","), rows)
    truth = {key: entity for key, (entity, _, _) in zip(ids, records, strict=True)}
    write_csv(folder / "truth.csv", ("id", "entity"), ((key, str(entity)) for key, entity in truth.items()))
    (folder / "linkage.yml").write_text(CONFIG.format(name=name), encoding="utf-8")
    return truth


def _records(region: Region) -> Iterator[tuple[int, str, tuple[str, ...]]]:
    chance, entity = region.chance, 0
    while True:
        for person in region.household():
            entity += 1
            for _ in range(*chance.choices(list(RECORDS_A_PERSON), list(RECORDS_A_PERSON.values()))):
                source = "customers" if chance.sometimes(0.6) else "members"
                yield entity, source, _as_recorded(person, source == "customers", chance)
                person = _later(person, region)


def _later(person: Resident, region: Region) -> Resident:
    """People move, marry, and change their phone or their email."""
    chance = region.chance
    if chance.sometimes(0.15):
        home, old = region.home(), person.home
        nearby = replace(home, postcode=old.postcode, town=old.town, phone=old.phone)
        person = replace(person, home=nearby if chance.sometimes(0.4) else home)
    if person.sex == "F" and chance.sometimes(0.05):
        person = replace(person, surname=chance.skewed(("", "", f"{person.surname}-")) + region.surname())
    if chance.sometimes(0.2):
        person = replace(person, email=region.email(person.spellings, person.surname, person.born))
    if chance.sometimes(0.1):
        person = replace(person, mobile=region.phone(person.home.phone[:3]))
    return person


def _as_recorded(person: Resident, by_clerk: bool, chance: Chance) -> tuple[str, ...]:
    given = chance.choice(person.spellings) if chance.sometimes(0.3) else person.spellings[0]
    given = given[0] if chance.sometimes(0.02) else chance.mistyped(given, 0.04)
    if chance.sometimes(0.15):
        given = f"{given} {person.initial}{chance.choice(('', '.'))}"
    surname = chance.mistyped(person.surname, 0.05)
    if by_clerk and chance.sometimes(0.15):
        surname = surname.replace(*chance.choice(SOUNDS))
    if chance.sometimes(0.01):
        given, surname = surname, given

    born = _misremembered(person.born, chance)
    home, phone = (
        person.home,
        person.home.phone if chance.sometimes(0.3 if by_clerk else 0.05) else person.mobile,
    )
    phone = chance.mistyped(phone, 0.03)
    postcode = chance.mistyped(home.postcode, 0.02)
    if chance.sometimes(0.1):
        postcode = f"{postcode}-{home.phone[-4:]}" if by_clerk else postcode.lstrip("0")
    cells = (
        chance.blanked(given, 0.01),
        surname,
        chance.blanked(f"{born.month}/{born.day}/{born.year}" if by_clerk else str(born), 0.12),
        chance.blanked(_address(home, chance), 0.06),
        chance.blanked(postcode, 0.06),
        chance.blanked(chance.mistyped(home.town, 0.03), 0.04),
        chance.blanked(anyascii(chance.mistyped(person.email, 0.04)), 0.35 if by_clerk else 0.08),
        chance.blanked(chance.skewed(PHONES).format(phone[:3], phone[3:6], phone[6:]), 0.25),
    )
    if by_clerk and chance.sometimes(0.3):
        return tuple(anyascii(cell).upper() or chance.blanked("N/A", 0.8) for cell in cells)
    return cells


def _misremembered(born: date, chance: Chance) -> date:
    if not chance.sometimes(0.06):
        return born
    swapped = date(born.year, born.day, born.month) if born.day <= 12 else born.replace(day=born.day - 10)
    other_year = date(born.year + chance.choice((-10, -1, 1, 10)), born.month, min(born.day, 28))
    off_by_a_day = born + timedelta(chance.choice((-1, 1)))
    return chance.choice((swapped, other_year, off_by_a_day, date(born.year, 1, 1), date(1900, 1, 1)))


def _address(home: Home, chance: Chance) -> str:
    street, short = chance.mistyped(home.street, 0.05), STREET_KINDS[home.kind]
    if " " in home.street and chance.sometimes(0.6):
        street = f"{street[0]} {street.split()[-1]}"
    kind = chance.blanked(chance.choice((home.kind, short, short, f"{short}.")), 0.04)
    flat = home.flat and chance.blanked(chance.skewed((" Apt ", ", Apt. ", " #", " Unit ")) + home.flat, 0.2)
    return f"{chance.mistyped(home.number, 0.02)} {street} {kind}".strip() + flat
