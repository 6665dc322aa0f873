"""Pairs that were put to someone and await an answer. Each keeps the values that were shown."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import polars as pl

from onefold.warehouse.database import Database
from onefold.warehouse.scores import EVIDENCE, IS_OPEN, PAIR, VALUES, Pair, as_table

A_SITTING = timedelta(minutes=10)


def held(database: Database) -> int:
    return int(database.value("select count(*) from {store}.questions"))


def unavailable(database: Database, who: str, for_audit: bool) -> pl.DataFrame:
    """The pairs that are settled, or held by another, or (unless `for_audit`) drawn for the audit."""
    return database.frame(
        f"""select {PAIR}, false as is_awaited from {{results}}.scores where not {IS_OPEN}
        union all
        select {PAIR}, purpose = 'training' from {{store}}.questions
        where asked_of <> {{who}} and held_until > now() or purpose = 'audit' and not {{for_audit}}""",
        who=who, for_audit=for_audit,
    )  # fmt: skip


def ask(database: Database, pairs: Sequence[Pair], who: str, hold: timedelta, for_audit: bool) -> list[Any]:
    """Returns their rows of `scores`, in the order given. Once drawn for the audit, a pair stays in it."""
    return database.execute(
        f"""with shown as (
            select scores.*, position from {{results}}.scores join {{given}} using ({PAIR})
        ), asked as (
            insert into {{store}}.questions as old
                ({PAIR}, asked_of, held_until, purpose, judged_values, judged_evidence)
            select {PAIR}, {{who}}, now() + {{hold}}, {{purpose}}, {VALUES}, {EVIDENCE} from shown
            on conflict ({PAIR}) do update set
                asked_of = excluded.asked_of, held_until = excluded.held_until,
                purpose = least(old.purpose, excluded.purpose),
                judged_values = excluded.judged_values, judged_evidence = excluded.judged_evidence
        )
        select * from shown order by position""",
        given=as_table(database, pairs),
        who=who, hold=hold, purpose="audit" if for_audit else "training",
    )  # fmt: skip


def release(database: Database, who: str, pairs: Sequence[Pair]) -> None:
    database.execute(
        f"""update {{store}}.questions set held_until = now()
        where ({PAIR}) in (select {PAIR} from {{given}}) and asked_of = {{who}}""",
        given=as_table(database, pairs),
        who=who,
    )


def is_audited(database: Database, pair: Pair) -> bool:
    """Whether the audit awaits an answer on it, in which case nobody is shown its score."""
    query = f"""select from {{store}}.questions where ({PAIR}) = {{pair}} and purpose = 'audit'
        union all
        select from {{results}}.labels join {{results}}.scores using ({PAIR})
        where ({PAIR}) = {{pair}} and purpose = 'audit' and scores.label_id is null"""
    return bool(database.execute(query, pair=tuple(pair)))
