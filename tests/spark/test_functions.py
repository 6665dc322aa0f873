"""The functions that Spark is given agree with Postgres's own."""

import random
from contextlib import closing

import psycopg2
import pyarrow as pa
import pytest

from onefold.spark.functions import float8out, normalize
from onefold.spark.hashing import hashtext, hashtextextended

LETTERS = "abcXYZ019 '\"\\\n\t%_${}éÅßœﬁ½e\u0301\u0323한王я😀"


@pytest.fixture(scope="module")
def texts():
    chance = random.Random(0)
    lengths = [*range(50), *range(50), *(chance.randrange(2000) for _ in range(50))]
    drawn = ["".join(chance.choices(letters, k=length)) for letters in ("abc", LETTERS) for length in lengths]
    return chance.sample([*drawn, None, None, "${x}", "\\u0041", "\\%"], len(drawn) + 5)


def on_postgres(server, call, texts):
    with closing(psycopg2.connect(server)) as connection, connection.cursor() as cursor:
        cursor.execute(f"select {call} from unnest(%s::text[]) as text", [texts])
        return [value for (value,) in cursor]


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string()])
@pytest.mark.parametrize("part", [slice(None), slice(7, 90), slice(0)])
def test_a_hash_is_that_of_postgres(server, texts, kind, part):
    assert hashtext(pa.array(texts, kind)[part]).to_pylist() == on_postgres(
        server, "hashtext(text)", texts[part]
    )


@pytest.mark.parametrize("seed", [0, 1, -5, 2**40 + 3])
def test_a_long_hash_is_that_of_postgres(server, texts, seed):
    hashes = hashtextextended(pa.array(texts), pa.array([seed] * len(texts)))
    assert hashes.to_pylist() == on_postgres(server, f"hashtextextended(text, {seed})", texts)


def test_nulls_alone_have_no_hash():
    assert hashtext(pa.nulls(2, pa.string())).to_pylist() == [None, None]


@pytest.mark.parametrize("form", ["NFC", "NFKD"])
def test_a_normal_form_is_that_of_postgres(server, texts, form):
    normal = normalize(pa.array(texts), pa.array([form] * len(texts)))
    assert normal.to_pylist() == on_postgres(server, f"normalize(text, {form})", texts)


def test_a_number_is_written_as_by_postgres(server):
    chance = random.Random(0)
    drawn = [
        f"{chance.randint(-(10**digits), 10**digits)}e{chance.randint(-25, 25)}"
        for digits in range(1, 20)
        for _ in range(200)
    ]
    texts = [*drawn, "0", "1e15", "999999999999999", "1e23", "0.0001", "0.00001", "1e99", None]
    numbers = pa.array([text and float(text) for text in texts])
    assert float8out(numbers).to_pylist() == on_postgres(server, "text::float8::text", texts)
