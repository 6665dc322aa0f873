"""What gives SQL the meaning on Spark that it has on Postgres. Workers import this, so it imports little."""

import unicodedata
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
}


def literal(text: str) -> str:
    """Any text as SQL, under SETTINGS."""
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def register(spark: "SparkSession") -> None:
    """Under Postgres's names. They last for the session, so no view in the catalog can call them."""
    from pyspark.sql.functions import arrow_udf
    from pyspark.sql.types import IntegerType, LongType, StringType

    spark.udf.register("hashtext", arrow_udf(hashtext, IntegerType()))
    spark.udf.register("hashtextextended", arrow_udf(hashtextextended, LongType()))
    spark.udf.register("normalize", arrow_udf(normalize, StringType()))


def normalize(texts: pa.Array, forms: pa.Array) -> pa.Array:
    """The form, such as NFC, is a constant."""
    may_change = pc.invert(pc.string_is_ascii(texts)).fill_null(False)
    if not (others := texts.filter(may_change).to_pylist()):
        return texts
    form = forms[0].as_py()
    changed = pa.array([unicodedata.normalize(form, text) for text in others], texts.type)
    return pc.replace_with_mask(texts, may_change, changed)
