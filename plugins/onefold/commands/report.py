"""`onefold report`."""

from pathlib import Path

from onefold.commands.terminal import err
from onefold.config import read_config
from onefold.errors import OnefoldError
from onefold.evaluation.evidence import evidence_of
from onefold.report.page import page


def report(path: Path, out: Path, truth: Path | None) -> None:
    if out.suffix.lower() not in (".html", ".htm"):  # lest it overwrite the truth, or another input
        raise OnefoldError(f"The report is a web page. End '{out.name}' with .html.")
    if not out.parent.is_dir():
        raise OnefoldError(f"There is no folder {out.parent}. Create it first.")
    config = read_config(path)
    with evidence_of(config, truth) as (database, evidence):
        text = page(database, config, evidence)
    out.write_text(text, encoding="utf-8")
    err.print(f"Report written to {out}")
