"""The command line. Each command imports what it needs, so that --help answers at once."""

import gc
import os
import signal
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from onefold.errors import OnefoldError

app = typer.Typer(
    help="Find the records that describe the same person, organisation or product.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, and so personal data
)

ConfigPath = Annotated[Path, typer.Argument(metavar="CONFIG", help="The configuration file.")]


@app.command()
def demo(size: Annotated[int, typer.Option(min=100, help="Deaths, and clients.")] = 20_000) -> None:
    """Make sample files, run the Airflow DAG on them, and show the result."""
    from onefold.commands.demo import demo

    demo(size)


@app.command()
def init(
    file: Annotated[Path, typer.Argument(help="A file of records. Alone, it is searched for duplicates.")],
    other: Annotated[Path | None, typer.Argument(help="A file to link it with, or INSEE's register.")] = None,
) -> None:
    """Print a configuration guessed from the files. Save it in the current folder."""
    from onefold.commands.init import init

    init([file, other] if other else [file])


@app.command()
def preview(config: ConfigPath, rows: Annotated[int, typer.Option(min=1, max=1000)] = 5) -> None:
    """Show some rows as read and as normalised. The results are left alone."""
    from onefold.commands.preview import preview

    preview(config, rows)


@app.command()
def run(
    config: ConfigPath,
    month: Annotated[str | None, typer.Option(metavar="YYYY-MM", help="Leave later files unloaded.")] = None,
    accept: Annotated[
        str | None, typer.Option(metavar="REASON", help="Go on past failed checks, once.")
    ] = None,
    refit: Annotated[bool, typer.Option("--refit", help="Fit a new model on today's records.")] = False,
    model: Annotated[
        int | None, typer.Option(metavar="VERSION", help="Approve a model, or go back to one.")
    ] = None,
    engine: Annotated[
        Literal["postgres", "spark"] | None,
        typer.Option(case_sensitive=False, help="By default, the configuration's."),
    ] = None,
) -> None:
    """Bring the results up to date with the files."""
    from onefold import aside

    with aside.second_process():
        aside.prepare("onefold.quality.expectations")
        from onefold.commands.run import run

        run(config, month, accept, refit, model, engine)


@app.command()
def export(
    config: ConfigPath,
    table: Annotated[
        str,
        typer.Argument(
            help="matches, confirmed_matches, scores, match_history, labels or rejects; "
            "with `dedupe`, also entities, golden_records, entity_history or entity_ids. "
            "With `link`, the left source's name gives its own file back, with the matches added."
        ),
    ],
    out: Annotated[Path, typer.Argument(help="A .csv, .xlsx or .parquet file.")],
) -> None:
    """Write a result table, or your own file with its matches."""
    from onefold.commands.export import export

    export(config, table, out)


@app.command()
def sql(config: ConfigPath, query: Annotated[str | None, typer.Argument()] = None) -> None:
    """Open psql on the results, or print one query as CSV."""
    from onefold.commands.sql import open_psql, print_query

    if query is None:
        raise typer.Exit(open_psql(config))
    print_query(config, query)


labels = typer.Typer(help="Your verdicts on pairs, which outrank the model.", no_args_is_help=True)
app.add_typer(labels, name="labels")


Reviewer = Annotated[str | None, typer.Option(metavar="NAME", help="Whose sheet it is. By default, yours.")]
PurposeOption = Annotated[
    Literal["teach", "settle", "audit"],
    typer.Option(help="teach: what the model learns most from. settle: those in review. audit: at random."),
]


@labels.command("next")
def next_labels(
    config: ConfigPath,
    out: Annotated[Path, typer.Argument(help="A .csv or .xlsx file.")],
    count: Annotated[int, typer.Option(min=1, max=10_000)] = 100,
    purpose: PurposeOption = "teach",
    reviewer: Reviewer = None,
) -> None:
    """Write the pairs to judge next, with an empty verdict."""
    from onefold.commands.labels import write_next

    write_next(config, out, count, purpose, reviewer)


@labels.command("import")
def import_labels(config: ConfigPath, file: Path, reviewer: Reviewer = None) -> None:
    """Read a sheet of left_id, right_id and verdict: same, different or unsure."""
    from onefold.commands.labels import import_labels

    import_labels(config, file, reviewer)


@app.command()
def review(config: ConfigPath, purpose: PurposeOption = "teach") -> None:
    """Judge pairs in the terminal."""
    from onefold.commands.review import review

    review(config, purpose)


@app.command()
def train(config: ConfigPath) -> None:
    """Train a forest on the verdicts. If it is better, make it the champion and score again."""
    from onefold import aside

    with aside.second_process():
        aside.prepare("onefold.tracking.contest")
        aside.prepare("onefold.tracking.registry:open_store")
        aside.prepare("onefold.quality.expectations")
        from onefold.commands.train import train

        train(config)


TruthPath = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="A file of the true links or entities. By default, the audit sample serves."
    ),
]


@app.command()
def evaluate(
    config: ConfigPath,
    truth: TruthPath = None,
    wrong_cost: Annotated[float | None, typer.Option(help="What one wrong match costs you.")] = None,
    missed_cost: Annotated[float | None, typer.Option(help="What one missed link costs you.")] = None,
    precision: Annotated[
        float | None, typer.Option(help="The precision that you need, such as 0.999.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")] = False,
) -> None:
    """Measure precision and recall, and find the thresholds for your costs or precision."""
    from onefold.commands.evaluate import evaluate

    evaluate(config, truth, wrong_cost, missed_cost, precision, as_json=as_json)


@app.command()
def report(
    config: ConfigPath, out: Annotated[Path, typer.Argument(metavar="OUT.html")], truth: TruthPath = None
) -> None:
    """Write the results as one page of counts and charts, with no personal data."""
    from onefold.commands.report import report

    report(config, out, truth)


@app.command()
def search(
    config: ConfigPath,
    values: Annotated[list[str] | None, typer.Argument(metavar="[FIELD=VALUE]...")] = None,
    file: Annotated[Path | None, typer.Option(help="A file of identities.")] = None,
    out: Annotated[Path | None, typer.Option(help="A .csv, .xlsx or .parquet file.")] = None,
    limit: Annotated[int, typer.Option(help="Candidates for each identity.")] = 5,
) -> None:
    """Look for identities among the loaded records. What you look for is stored nowhere."""
    from onefold.commands.search import search

    search(config, values or [], file, out, limit)


@app.command()
def explain(config: ConfigPath, left: str, right: str) -> None:
    """Say why two records match, or why not. Give their ids, as ID or SOURCE:ID."""
    from onefold.commands.explain import explain

    explain(config, left, right)


@app.command()
def forget(
    config: ConfigPath,
    ids: Annotated[list[str] | None, typer.Argument(help="Record ids, as ID or SOURCE:ID.")] = None,
    file: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A loaded file.")] = None,
) -> None:
    """Erase records or files from every table. Loading them again does not bring them back."""
    from onefold.commands.forget import forget

    forget(config, ids or [], file or [])


@app.command()
def backup(config: ConfigPath, file: Path) -> None:
    """Write the results, history, models and loaded files to one file."""
    from onefold.commands.backup import backup

    backup(config, file)


@app.command()
def restore(
    config: ConfigPath,
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Lose the present results.")] = False,
) -> None:
    """Go back to a backup, in one transaction."""
    from onefold.commands.backup import restore

    restore(config, file, replace=replace)


@app.command(context_settings={"ignore_unknown_options": True})
def dbt(config: ConfigPath, arguments: list[str]) -> None:
    """Run dbt on the work tables, for example `docs generate --static` or `test`."""
    from onefold.commands.dbt import dbt

    dbt(config, arguments)


@app.command()
def up(
    configs: Annotated[
        list[Path] | None, typer.Argument(metavar="[CONFIG]...", help="By default, those of the last time.")
    ] = None,
) -> None:
    """Start Postgres, Airflow, MLflow and the review app, with a DAG for each configuration."""
    from onefold.commands.services import up

    up(configs or [])


@app.command()
def down() -> None:
    """Stop the services. Results, history and passwords are kept."""
    from onefold.commands.services import down

    down()


@app.command()
def status() -> None:
    """Show whether the services answer, with their addresses and logins."""
    from onefold.commands.services import status

    raise typer.Exit(0 if status() else 1)


users = typer.Typer(help="Accounts for Airflow and the review app of `up`.", no_args_is_help=True)
app.add_typer(users, name="users")


@users.command("add")
def add_user(name: str, role: Annotated[str, typer.Option(help="reviewer or viewer.")] = "reviewer") -> None:
    """Make an account, and print its password."""
    from onefold.commands.users import add_user

    add_user(name, role)


@users.command("remove")
def remove_user(name: str) -> None:
    """End an account and its sessions. Its verdicts are kept."""
    from onefold.commands.users import remove_user

    remove_user(name)


@users.command("list")
def list_users() -> None:
    """Show the accounts that were added, with their roles."""
    from onefold.commands.users import list_users

    list_users()


@app.command(hidden=True)
def serve(service: str, check: Annotated[bool, typer.Option(help="Only ask if it answers.")] = False) -> None:
    """Run one service in the foreground."""
    from onefold.commands.serve import serve

    serve(service, check=check)


def main() -> None:
    # The libraries make millions of lasting objects as they load, and collecting among them costs seconds.
    gc.set_threshold(100_000)
    sys.setswitchinterval(0.0005)  # or the threads that load files would wait on those imports
    # Leave by an exception, so that the private Postgres is stopped on the way out.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="onefold")
    except OnefoldError as error:
        sys.exit(f"onefold: {error}")
    except OSError as error:
        if not error.filename:
            raise
        sys.exit(f"onefold: cannot use {os.fsdecode(error.filename)}: {error.strerror}.")
    finally:
        gc.freeze()  # or the interpreter collects them all on its way out
