"""What a French social security number says of its holder. dbt sets it against the rest of the row."""

import polars as pl

# Sex, year, month (20 to 42 and from 50 if unknown), birthplace, rank in the month's births, and key.
LAYOUT = (
    r"^(?<number>(?<sex>[1-478])(?<year>\d\d)(?<month>0[1-9]|1[0-2]|[235-9]\d|4[0-2])"
    r"(?<place>(?:\d\d|2[AB])\d{3})(?<rank>\d{3}))(?<key>\d\d)?$"
)
# Until independence, these numbers were North Africa's. They went to the Paris region in 1968.
NORTH_AFRICA = dict.fromkeys(("91", "92", "93", "94"), "99352") | {"95": "99350", "96": "99351"}
COLONIAL_YEARS = pl.lit("30"), pl.lit("62")  # before 30, the year may be of this century


def decoded(numbers: pl.Series) -> pl.DataFrame:
    """A column for each type that it supplies, in a form that the type reads. Blank if it is not valid."""
    bare = numbers.str.to_uppercase().str.replace_all(r"[.,]0$|[\s./|'-]", "")
    year, month, place = pl.col("year"), pl.col("month"), pl.col("place")
    digits = pl.col("number").str.replace("2A", "19").str.replace("2B", "18").cast(pl.Int64, strict=False)
    fits_key = (97 - digits % 97 == pl.col("key").cast(pl.Int64, strict=False)).fill_null(True)
    # A spreadsheet that rounds a number ends it with zeros.
    is_valid = fits_key & (pl.col("rank") != "000")
    colony = place.str.head(2).replace_strict(NORTH_AFRICA, default=None)
    says = {
        "sex": pl.format("NIR {}", 2 - pl.col("sex").cast(pl.Int8) % 2),
        "birth_date": pl.format("XX-{}-{}", pl.when(month <= "12").then(month).otherwise(pl.lit("XX")), year),
        "birth_place": pl.coalesce(pl.when(year.is_between(*COLONIAL_YEARS)).then(colony), place),
    }
    return bare.str.extract_groups(LAYOUT).struct.unnest().select(
        pl.when(is_valid).then(said).otherwise(pl.lit("")).alias(name) for name, said in says.items()
    )  # fmt: skip
