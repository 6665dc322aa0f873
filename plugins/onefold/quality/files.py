"""After load: is each new file whole, and like the ones before it?"""

from collections.abc import Iterator, Sequence
from statistics import median

from onefold.config.layout import Side
from onefold.config.schema import NIR
from onefold.errors import OnefoldError
from onefold.months import month_of, spans_one_month
from onefold.quality.measure import Measure
from onefold.warehouse.files import StoredFile

FEW = 10  # rows; so few faults prove nothing, whatever their share
FIRST_REJECT_SHARE = 0.05
REJECT_SHARE_RISE = 0.02
MISSHAPEN_SHARE = 0.1
SMALLEST_REPLACEMENT = 0.8
SMALLEST_MONTH = 0.6
STEADY_MONTH = 10_000  # deaths; smaller monthly files vary too much to be compared


def measure_file(
    side: Side, file: StoredFile, stored: Sequence[StoredFile], rejects: str
) -> Iterator[Measure]:
    """`rejects` describes the file's commonest kinds of rejected line."""
    earlier = [other for other in stored if other.source == file.source and other.published]
    yield from _truncation(side, file, earlier, [other for other in stored if other.in_use])
    yield _rejects(file, earlier, rejects)
    yield from _shifted_columns(side, file)
    yield from _emptied_fields(side, file, earlier)
    if side.source.nir:
        invalid, given = file.profile.invalid_nirs, file.profile.filled[NIR]
        saw = f"{invalid:,} of {given:,} values in '{side.source.nir}' are not social security numbers"
        remedy = "Export the column as text: a spreadsheet rounds such numbers to 1,85E+14."
        yield Measure("invalid NIR", file.path, invalid, saw, remedy, most=max(FEW, MISSHAPEN_SHARE * given))


def require_date_order(side: Side, file: StoredFile) -> None:
    """Not a check that `--accept` could wave through, since there would still be no order to read them in."""
    for headers in side.dates.values():
        if not (style := file.profile.date_style(headers)).order(side.source.date_order):
            raise OnefoldError(
                f"{file.path}: the dates in {' + '.join(map(repr, headers))} {style.doubt()}. "
                f"Under sources.{side.name}, write `date_order: day_first` for 31/12/1950, `month_first` for "
                "12/31/1950, or `year_first` for 50-12-31. The published tables are as they were."
            )


def measure_opposition(now: int, before: int) -> Measure:
    least = max(min(before, 1), SMALLEST_REPLACEMENT * before - FEW)
    saw = f"{now:,} deaths replace {before:,}"
    return Measure("shorter file", "opposition list", now, saw, "Fetch the list again.", least=least)


def _truncation(
    side: Side, file: StoredFile, earlier: Sequence[StoredFile], in_use: Sequence[StoredFile]
) -> Iterator[Measure]:
    remedy, rows = "Export or fetch the file again.", file.profile.rows
    is_cut = file.profile.ends_mid_row
    saw = "it stops in the middle of a row" if is_cut else "it ends with a whole row"
    yield Measure("truncated file", file.path, int(is_cut), saw, remedy, most=0)

    replaced = [o for o in earlier if not o.in_use and (side.source.snapshot or o.name == file.name)]
    if replaced:
        now = sum(o.profile.rows for o in in_use if (o.source, o.name) == (file.source, file.name))
        before = sum(other.profile.rows for other in replaced)
        saw = f"{now:,} rows replace {before:,}"
        yield Measure("shorter file", file.path, now, saw, remedy, least=SMALLEST_REPLACEMENT * before - FEW)

    months = [
        other.profile.rows
        for other in in_use
        if other.source == file.source and spans_one_month(other.name) and other != file
    ]
    if side.is_register and spans_one_month(file.name) and months and median(months) >= STEADY_MONTH:
        saw = f"{rows:,} deaths for {month_of(file.name)}, where a month usually has {median(months):,.0f}"
        yield Measure("short month", file.path, rows, saw, remedy, least=SMALLEST_MONTH * median(months))


def _rejects(file: StoredFile, earlier: Sequence[StoredFile], reasons: str) -> Measure:
    rejects, lines = file.profile.rejects, file.profile.rows + file.profile.rejects
    allowed, saw = FIRST_REJECT_SHARE, f"{rejects:,} of {lines:,} lines rejected"
    if earlier_lines := sum(other.profile.rows + other.profile.rejects for other in earlier):
        usual = sum(other.profile.rejects for other in earlier) / earlier_lines
        allowed, saw = usual + REJECT_SHARE_RISE, f"{saw}, against {usual:.1%} before"
    most = max(FEW, allowed * lines) if file.profile.rows else 0
    return Measure(
        "rejects", file.path, rejects, f"{saw}: {reasons}", "Correct the file, or `format:`.", most=most
    )


def _shifted_columns(side: Side, file: StoredFile) -> Iterator[Measure]:
    rows = file.profile.rows
    for given in (given for given in side.inputs if given.part != NIR):
        odd = file.profile.misshapen[given.label]
        saw = f"{odd:,} of {rows:,} values in '{given.header}' do not look like {given.label}"
        remedy = "See whether the columns have moved, with `onefold preview`."
        most = max(FEW, MISSHAPEN_SHARE * rows)
        yield Measure("shifted columns", f"{file.path}, {given.label}", odd, saw, remedy, most=most)


def _emptied_fields(side: Side, file: StoredFile, earlier: Sequence[StoredFile]) -> Iterator[Measure]:
    rows = file.profile.rows
    for name in dict.fromkeys(given.label for given in side.inputs):
        profiles = [other.profile for other in earlier if name in other.profile.filled]
        if earlier_rows := sum(profile.rows for profile in profiles):
            usual, filled = sum(p.filled[name] for p in profiles) / earlier_rows, file.profile.filled[name]
            saw = f"filled in {filled:,} of {rows:,} rows, against {usual:.0%} before"
            remedy = "Export the file again with this field."
            # Half of a full column; a sparse one varies more, so it must fall further.
            least = usual**2 / 2 * rows - FEW
            yield Measure("emptied field", f"{file.path}, {name}", filled, saw, remedy, least=least)
