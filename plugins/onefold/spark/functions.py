"""What gives SQL the meaning on Spark that it has on Postgres. Workers import this, so it imports little."""

import math
import unicodedata
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from onefold.spark.hashing import hashtext, hashtextextended

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

SETTINGS = {
    # dbt-spark turns this off for the whole session, so it is off from the start: a bad cast gives null.
    "spark.sql.ansi.enabled": "false",
    "spark.sql.variable.substitute": "false",
    "spark.sql.parser.escapedStringLiterals": "false",
    # ICU takes seconds to load, and Java's own letter cases are as good.
    "spark.sql.icu.caseMappings.enabled": "false",
    # It runs before constants are folded, and is very slow on a wide union of them, such as a test's rows.
    "spark.sql.optimizer.excludedRules": "org.apache.spark.sql.catalyst.optimizer.EliminateOuterJoin",
}


def literal(text: str) -> str:
    """Any text as SQL, under SETTINGS."""
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def register(spark: SparkSession) -> None:
    """Under Postgres's names. They last for the session, so no view in the catalog can call them."""
    from pyspark.sql.pandas.functions import arrow_udf
    from pyspark.sql.types import DataType, IntegerType, LongType, StringType

    returns: dict[Callable[..., pa.Array], DataType] = {
        hashtext: IntegerType(),
        hashtextextended: LongType(),
        normalize: StringType(),
        float8out: StringType(),
    }
    for function, kind in returns.items():
        # Its stubs ask for the kind of function, and it warns if that is given.
        spark.udf.register(function.__name__, arrow_udf(function, kind))  # type: ignore[call-overload, unused-ignore]


def normalize(texts: pa.Array, forms: pa.Array) -> pa.Array:
    """The form, such as NFC, is a constant."""
    may_change = pc.invert(pc.string_is_ascii(texts)).fill_null(False)
    if not (others := texts.filter(may_change).to_pylist()):
        return texts
    form = forms[0].as_py()
    changed = pa.array([unicodedata.normalize(form, text) for text in others], texts.type)
    return pc.replace_with_mask(texts, may_change, changed)


def float8out(numbers: pa.Array) -> pa.Array:
    """Finite numbers as Postgres writes them. Java lays them out otherwise, and may give more digits."""
    return pa.array([None if one is None else _written(one) for one in numbers.to_pylist()], pa.string())


def _written(number: float) -> str:
    if abs(number) < 1e15:
        return repr(number).removesuffix(".0")
    # Unlike Python, Postgres never takes a decimal that is halfway to the next number.
    halfway = math.ulp(number) / 2
    texts = (f"{number:.{decimals}e}" for decimals in range(17))
    return next(
        text for text in texts if float(text) == number and abs(Fraction(text) - Fraction(number)) < halfway
    )
