"""What Python does to values before dbt normalises them. Look-ups take the same steps."""

import html
import re
from collections.abc import Callable
from functools import partial

import polars as pl

from onefold.config.layout import Input, Side
from onefold.config.schema import NIR
from onefold.readers import nir
from onefold.readers.spelling import GARBLED, each, ungarbled

# Alphabets whose letters stand for sounds. Chinese characters that sound alike are different names.
TRANSLITERATED = r"[\p{Cyrillic}\p{Greek}\p{Armenian}\p{Georgian}]+"
ENTITY = r"&#?[0-9A-Za-z]{2,8};"  # HTML's, as in Caf&eacute;
RESPELT = f"{TRANSLITERATED}|{ENTITY}|{GARBLED}"
ABROAD = r"^[^\d+]*(?:\+|00)"
SEPARATORS = r"[,;|\n]"
PARTICLE = "(?i:d[aeiou]|de[lnrs]|della|dos|l[ae]|al|el|ben|van|von|zu|st|saint|mac|mc)"
SUFFIX = r"(?i),? (?:jr|sr|ii|iii|iv|ph\.?d|md|esq)\.?(,|$)"
# M. is a title only before two more words.
TITLE = r"(?i)^(?:(?:mrs?|ms|miss|mme|mlle|dr|prof|sir|monsieur|madame|herr|frau)\.? )+|^M\.? (\S+ \S)"
NO_NAME = r"(?i)^(?:null|non renseign\w+)$"
CAPITALS = rf"(?:{PARTICLE} |Ma?c|d['’])*\p{{Lu}}[\p{{Lu}}'’-]+(?: \p{{Lu}}[\p{{Lu}}'’-]+)*"
# The first that fits: Ruiz, Ana; RUIZ Ana or RUIZ A.; Ana RUIZ DIAZ; Ana de la Cruz.
NAME_LAYOUTS = (
    r"^(?<surname>[^,]*),(?<given_names>.*)$",
    rf"^(?<surname>{CAPITALS}) (?<given_names>\p{{Lu}}\p{{Ll}}.*|(?:\p{{Lu}}\.[ -]?)+)$",
    rf"^(?<given_names>.*?\p{{Ll}}\.?) (?<surname>{CAPITALS})$",
    rf"^(?<given_names>.*?)\s+(?<surname>(?:{PARTICLE}\s+)*\S+)$",
    r"^(?<given_names>)(?<surname>(?s:.*))$",
)


def prepared(side: Side, rows: pl.DataFrame) -> dict[tuple[str, str], pl.Series]:
    """By reading and part, the values that a step changes, and null for the others."""
    columns: dict[tuple[str, str], list[Input]] = {}
    for given in side.inputs:
        columns.setdefault((given.reading, given.part), []).append(given)
    changed = {}
    for key, inputs in columns.items():
        if inputs[0].part == NIR:
            changed[key] = nir.decoded(rows[inputs[0].header])[inputs[0].field.type.name]
            continue
        step = inputs[0].field.type.step
        is_respelt = any(rows[given.header].str.contains(RESPELT).any() for given in inputs)
        if (step or is_respelt) and not any(given.codes for given in inputs):
            joiner = (inputs[0].separator or ";") if step == "members" else " "
            joined = rows.select(
                pl.concat_str([given.header for given in inputs], separator=joiner)
            ).to_series()
            latin = each(joined, RESPELT, _in_latin_letters)
            values = STEPS[step](latin, inputs[0]) if step else latin
            changed[key] = values.set(values == joined, None)
    return changed


def _in_latin_letters(text: str) -> str:
    from anyascii import anyascii

    def spelt(letters: re.Match[str]) -> str:
        latin = anyascii(letters[0]).replace("'", "")
        return latin.upper() if letters[0][1:].isupper() else latin

    decoded = re.sub(ENTITY, lambda entity: html.unescape(entity[0]), ungarbled(text))
    return re.sub("[\u0370-\u058f\u10a0-\u10ff\u1f00-\u1fff]+", spelt, decoded)


def _phones(values: pl.Series, _: Input) -> pl.Series:
    """Without the country's code, which a national spelling lacks."""
    import phonenumbers

    def national(text: str) -> str:
        first = re.split(r"(?<=[\d .-]{9})(?:[/;,]|o[ru] )(?= *[+0(])", re.sub(ABROAD, "+", text))[0]
        try:
            return phonenumbers.national_significant_number(phonenumbers.parse(first))
        except phonenumbers.NumberParseException:
            return text

    return each(values, ABROAD, national)


def _members(values: pl.Series, given: Input) -> pl.Series:
    marked = values.str.replace_all(given.separator or SEPARATORS, "\x1f", literal=bool(given.separator))
    members = marked.str.to_uppercase().str.split("\x1f").list.eval(pl.element().str.strip_chars())
    return members.list.filter(pl.element() != "").list.unique().list.sort().list.join(";")


def _name_part(part: str, values: pl.Series, _: Input) -> pl.Series:
    spaced = values.str.normalize("NFC").str.replace_all(r"\s+", " ").str.strip_chars(" ,")
    names = spaced.str.replace(NO_NAME, "").str.replace(SUFFIX, "$1").str.replace(TITLE, "$1")
    found = (pl.first().str.extract_groups(layout).struct.field(part) for layout in NAME_LAYOUTS)
    return names.to_frame().select(pl.coalesce(found).str.strip_chars()).to_series()


STEPS: dict[str, Callable[[pl.Series, Input], pl.Series]] = {
    "phone": _phones,
    "members": _members,
    **{part: partial(_name_part, part) for part in ("given_names", "surname")},
}
