"""Add INSEE's Code officiel géographique to the packaged tables. Its files are known by their headers."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from onefold.errors import OnefoldError
from onefold.readers import delimited
from onefold.readers.packing import members
from onefold.readers.text import open_text

KINDS = {
    "communes": ("TYPECOM", "COM", "DEP", "LIBELLE", "COMPARENT"),
    "history": ("COM", "LIBELLE", "DATE_FIN"),
    "moves": ("DATE_EFF", "COM_AV", "LIBELLE_AV", "TYPECOM_AP", "COM_AP"),
    "countries": ("COG", "LIBCOG", "LIBENR"),
}
LONGEST_CHAIN = 10  # of mergers, each absorbing the commune that the one before made

Tables = dict[str, pl.DataFrame]


def with_official_files(packaged: Tables, folder: Path) -> Tables:
    found = list(_read(folder))
    if not found:
        raise OnefoldError(
            f"geography: {folder} holds none of INSEE's files, such as v_commune_2026.csv. Correct the path."
        )
    communes, history, moves, countries = (
        pl.concat(
            [
                pl.DataFrame(schema=dict.fromkeys(headers, pl.String)),
                *(rows for k, rows in found if k == kind),
            ]
        )
        for kind, headers in KINDS.items()
    )
    current = communes.filter(TYPECOM="COM").select(place="COM", name="LIBELLE", area="DEP")
    # In order of trust: the packaged codes, then the official ones of today, then past moves for any other.
    successors = pl.concat([
        packaged["place_codes"].filter(pl.col("code") != pl.col("place")),
        communes.filter(pl.col("COMPARENT") != "").select(code="COM", place="COMPARENT"),
        packaged["place_codes"],
        current.select(code="place", place="place"),
        moves.filter(pl.col("COM_AV") != pl.col("COM_AP"), TYPECOM_AP="COM")
        .sort("DATE_EFF", "COM_AP", descending=True)
        .select(code="COM_AV", place="COM_AP"),
    ]).unique("code", keep="first", maintain_order=True)  # fmt: skip
    codes = successors
    for _ in range(LONGEST_CHAIN):
        codes = codes.with_columns(pl.col("place").replace(successors["code"], successors["place"]))
    retired = codes.filter(pl.col("code") != pl.col("place"))
    names = pl.concat([
        packaged["place_names"].select(code="place", name="name"),
        packaged["places"].select(code="place", name="name").join(retired, on="code", how="semi"),
        communes.filter(pl.col("TYPECOM") != "ARM").select(code="COM", name="LIBELLE"),
        history.select(code="COM", name="LIBELLE"),
        moves.select(code="COM_AV", name="LIBELLE_AV"),
    ]).filter(~pl.col("name").str.contains("(?i)arrondissement"))  # fmt: skip
    places = pl.concat([packaged["places"], current], how="diagonal").unique(
        "place", keep="first", maintain_order=True
    )
    areas = packaged["areas"]
    known = areas.filter(pl.col("name").str.contains(r"^99\d{3}$"))
    country_names = countries.unpivot(index="COG", value_name="name").filter(
        pl.col("COG").str.contains(r"^99\d{3}$")
    )
    return packaged | {
        "places": places,
        "place_codes": codes,
        "place_names": names.select(place=pl.col("code").replace(codes["code"], codes["place"]), name="name")
        .unique()
        .join(places, on=["place", "name"], how="anti"),
        "areas": areas.vstack(
            country_names.select(
                kind=pl.lit("former country"),
                area=pl.col("COG").replace(known["name"], known["area"]),
                name="name",
            )
        ),
    }


def _read(folder: Path) -> Iterator[tuple[str, pl.DataFrame]]:
    for path in sorted(path for path in folder.glob("*") if path.suffix.lower() in (".csv", ".gz", ".zip")):
        for member in members(path):
            with open_text(path, member) as text:
                header = set(re.findall(r"\w+", text.readline(delimited.LONGEST_HEADER).upper()))
            for kind, headers in KINDS.items():
                if header.issuperset(headers):
                    with open_text(path, member) as text:
                        yield kind, pl.concat(batch.rows for batch in delimited.read(text, headers))
                    break
