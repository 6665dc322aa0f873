"""What a column's values say. Each function takes those that are filled."""

import re
from functools import cache

import polars as pl
from nicknames import NickNamer

from onefold.guessing.headers import words_in
from onefold.readers import nir

MOST = 0.8
BLANK = r"(?i)^(?:null|n/?a|nan|none|\W*)$"
DATE = (
    r"^(?:\d{4}[-/.]\d\d?[-/.]\d\d?|(?:18|19|20)\d\d[01]\d[0-3]\d$"
    r"|\d\d?[-/. ](?:\d\d?|\pL{3,9})[-/. ](?:\d{4}|\d\d$))"
)
SHAPES = {
    "email": r"^[^@\s]+@\S+$",
    "date": DATE,
    "phone": r"^(?:[+(0](?:[ .()/-]*\d){9,14}|\d{3}[ .-]\d{3}[ .-]\d{4})$",
    "sex": r"(?i)^(?:[mfh]|(?:fe)?male|homme|femme|mrs?|ms|miss|mme|mlle|monsieur|madame)\.?$",
    "address": r"(?i)^\d.* (?:st|street|ave?|avenue|rd|road|dr|drive|ln|lane|rue|bd|blvd|chemin|place)\b",
    "price": r"^[$€£] ?\d[\d.,]*$|^\d[\d., ]*[$€£]$",
}
# The least that values must have, for their header to be believed.
READABLE = {
    "email": "@",
    "phone": r"(?:\d\D*){6}",
    "sex": SHAPES["sex"] + r"|^(?:0?[0129](?:\.0)?|[uwx]|(?:wo)?man|masculin|f.minin|m.nnlich|weiblich)$",
}
LEGAL_FORM = r"(?i)\b(?:inc|ltd|llc|corp|co|plc|gmbh|ag|bv|nv|sa|sarl|sas)\b"
SEPARATOR = r"([;|]+|\*{2,})"


def filled(values: pl.Series) -> pl.Series:
    return values.filter(~values.str.contains(BLANK))


def share(values: pl.Series, pattern: str) -> float:
    return float(values.str.contains(pattern).sum()) / max(len(values), 1)


def role_in_values(values: pl.Series) -> str | None:
    return next((role for role, shape in SHAPES.items() if share(values, shape) >= MOST), None)


def are_nirs(header: str, values: pl.Series) -> bool:
    """Many a code of 13 digits could be one. Few have its key, or its name."""
    is_valid = nir.decoded(values)["sex"] != ""
    if re.search(r"\b(?:nir|secu|securite sociale|n?ss|insee)\b", words_in(header)):
        return is_valid.any()
    return (is_valid & values.str.contains(r"(?:\d\D*){14}")).sum() > MOST * len(values)


def kind_of_name(values: pl.Series) -> str | None:
    """Of people or of organisations, if the names show it."""
    if share(values, LEGAL_FORM) > 0.1:
        return "organisation"
    words = values.str.to_lowercase().str.extract_all(r"\pL+")
    has_given_name = words.list.eval(pl.element().is_in(_given_names())).list.any() & (words.list.len() <= 4)
    return "full_name" if has_given_name.sum() > 0.3 * len(values) and share(values, r"\d") < 0.05 else None


def separator(values: pl.Series) -> str | None:
    """Between the members of a set. Prose has a space after its semicolons, and long members."""
    marks = values.str.extract(SEPARATOR).drop_nulls()
    if len(marks) <= 0.3 * len(values):
        return None
    mark = str(marks.mode().sort()[0])
    return mark if share(values.str.split(mark).explode(), r"^.{0,40}$") >= MOST else None


def plain_type(values: pl.Series) -> str:
    if (
        len(values) >= 5 * values.n_unique()
        and values.n_unique() <= 200
        and share(values, "^.{0,20}$") >= MOST
    ):
        return "category"
    if share(values, r"^-?[\d ]*[.,]\d+$|^-?\d{1,4}$") >= MOST:
        return "number"
    return "identifier" if share(values, r"^\S*\d\S*$") >= MOST else "text"


def part_of_date(values: pl.Series) -> str | None:
    numbers = values.cast(pl.Float32, strict=False)
    for part, (least, most) in {"year": (1800, 2100), "month": (1, 12), "day": (1, 31)}.items():
        if numbers.is_between(least, most).sum() > 0.9 * len(values):
            return part
    return None


@cache
def _given_names() -> list[str]:
    return list(NickNamer().nickname_lookup)
