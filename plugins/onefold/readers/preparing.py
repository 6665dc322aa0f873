"""What Python does to values before dbt normalises them. Look-ups take the same steps."""

import re
from collections.abc import Callable
from functools import partial

import polars as pl

from onefold.config.layout import Input, Side

# Alphabets whose letters stand for sounds. Chinese characters that sound alike are different names.
TRANSLITERATED = r"[\p{Cyrillic}\p{Greek}\p{Armenian}\p{Georgian}]+"
SEPARATORS = r"[,;|\n]"
PARTICLE = "(?i:d[aeiou]|de[lnrs]|della|dos|l[ae]|al|el|ben|van|von|st|saint|mac|mc)"
SUFFIX = r"(?i),? +(?:jr|sr|ii|iii|iv|phd|md|esq)\.?$"
TITLE = r"(?i)^(?:mrs?|ms|miss|mme|mlle|dr|prof|sir|monsieur|madame)\.? +"
CAPITALS = r"\p{Lu}[\p{Lu}'’-]+(?: \p{Lu}[\p{Lu}'’-]+)*"
# The first that fits: Ruiz, Ana; RUIZ Ana; Ana RUIZ DIAZ; Ana de la Cruz.
NAME_LAYOUTS = (
    r"^(?<surname>[^,]*),(?<given_names>.*)$",
    rf"^(?<surname>{CAPITALS}) (?<given_names>\p{{Lu}}\p{{Ll}}.*)$",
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
        step = inputs[0].field.type.step
        has_letters = any(rows[given.header].str.contains(TRANSLITERATED).any() for given in inputs)
        if (step or has_letters) and not any(given.codes for given in inputs):
            joiner = (inputs[0].separator or ";") if step == "members" else " "
            joined = rows.select(
                pl.concat_str([given.header for given in inputs], separator=joiner)
            ).to_series()
            latin = _each(joined, TRANSLITERATED, _in_latin_letters)
            values = STEPS[step](latin, inputs[0]) if step else latin
            changed[key] = values.set(values == joined, None)
    return changed


def _each(values: pl.Series, pattern: str, change: Callable[[str], str]) -> pl.Series:
    """Once for each distinct value that needs it."""
    distinct = values.filter(values.str.contains(pattern)).unique()
    return values.replace(distinct, pl.Series(map(change, distinct), dtype=pl.String))


def _in_latin_letters(text: str) -> str:
    from anyascii import anyascii

    return re.sub(
        "[\u0370-\u058f\u10a0-\u10ff\u1f00-\u1fff]+",
        lambda letters: anyascii(letters[0]).replace("'", ""),
        text,
    )


def _phones(values: pl.Series, _: Input) -> pl.Series:
    """Without the country's code, which a national spelling lacks."""
    import phonenumbers

    def national(text: str) -> str:
        try:
            return phonenumbers.national_significant_number(phonenumbers.parse(re.sub(r"^\W*00", "+", text)))
        except phonenumbers.NumberParseException:
            return text

    return _each(values, r"^\W*(?:\+|00)", national)


def _members(values: pl.Series, given: Input) -> pl.Series:
    marked = values.str.replace_all(given.separator or SEPARATORS, "\x1f", literal=bool(given.separator))
    members = marked.str.to_uppercase().str.split("\x1f").list.eval(pl.element().str.strip_chars())
    return members.list.unique().list.sort().list.join(";")


def _name_part(part: str, values: pl.Series, _: Input) -> pl.Series:
    name = pl.first().str.strip_chars().str.replace(SUFFIX, "").str.replace(TITLE, "")
    found = (name.str.extract_groups(layout).struct.field(part) for layout in NAME_LAYOUTS)
    return values.to_frame().select(pl.coalesce(found).str.strip_chars()).to_series()


STEPS: dict[str, Callable[[pl.Series, Input], pl.Series]] = {
    "phone": _phones,
    "members": _members,
    **{part: partial(_name_part, part) for part in ("given_names", "surname")},
}
