"""The peer of `benchmarks.duplicates`: Splink 5 on DuckDB, from the two files of people to their clusters.

It runs in an environment of its own, which has `splink>=5` and need not have onefold.
"""

import argparse
import time
from pathlib import Path

import duckdb
import splink.comparison_level_library as level
import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

THRESHOLD = 0.95  # that of Splink's tutorial
CLEANING = r"""
create macro given(s) as nullif(nullif(trim(s), ''), 'N/A');
create macro words(s) as
    nullif(trim(regexp_replace(upper(strip_accents(given(s))), '[^A-Z0-9]+', ' ', 'g')), '');
create macro digits(s) as nullif(regexp_replace(s, '[^0-9]', '', 'g'), '');
create macro street(s) as regexp_replace(regexp_replace(words(s), ' (APT|UNIT)? ?[0-9]+[A-Z]?$', ''),
    ' (STREET|ST|AVENUE|AVE|ROAD|RD|DRIVE|DR|LANE|LN|COURT|CT|PLACE|PL|BOULEVARD|BLVD|WAY)$', '');
"""
PEOPLE = """
create table people as
with lines (id, forename, surname, dob, address, postcode, town, email, phone) as (
    select * replace (try_strptime("Date of birth", '%m/%d/%Y')::date as "Date of birth")
    from read_csv($customers, all_varchar = true)
    union all
    select * replace (try_cast(dob as date) as dob) from read_csv($members, all_varchar = true)
)
select
    id as unique_id, split_part(words(forename), ' ', 1) as forename,
    replace(words(surname), ' ', '') as surname, nullif(dob, date '1900-01-01') as dob,
    street(address) as address, lpad(digits(split_part(postcode, '-', 1)), 5, '0') as postcode,
    words(town) as town, lower(given(email)) as email, right(digits(phone), 10) as phone
from lines
"""
INITIAL = "substr(forename, 1, 1)"
# Each has a personal field. An address, a phone or an email alone makes one cluster of a household.
RULES = [
    block_on("surname", "dob"),
    block_on("forename", "dob"),
    block_on("postcode", "dob"),
    *(block_on(shared, own) for shared in ("email", "phone", "address") for own in (INITIAL, "dob")),
    block_on("forename", "surname", "postcode"),
    block_on("forename", "surname", "town"),
]
COMPARISONS = [
    compare.NameComparison("forename"),
    compare.NameComparison("surname"),
    compare.DateOfBirthComparison("dob", input_is_string=False),
    # One comparison, since Splink takes its comparisons to be independent.
    compare.CustomComparison(output_column_name="home", comparison_levels=[
        level.And(*map(level.NullLevel, ("address", "postcode", "town"))),
        level.ExactMatchLevel("address", term_frequency_adjustments=True),
        level.LevenshteinLevel("address", 2),
        level.ExactMatchLevel("postcode", term_frequency_adjustments=True),
        level.ExactMatchLevel("town", term_frequency_adjustments=True),
        level.ElseLevel(),
    ]),
    compare.EmailComparison("email"),
    compare.LevenshteinAtThresholds("phone", 1),
]  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="one that `write_people` wrote")
    parser.add_argument("clusters", type=Path, help="the CSV file to write")
    options = parser.parse_args()
    database, laps = duckdb.connect(), {"start": time.perf_counter()}

    database.execute(CLEANING)
    database.execute(PEOPLE, {name: str(options.folder / f"{name}.csv") for name in ("customers", "members")})
    laps["load"] = time.perf_counter()

    settings = SettingsCreator(
        link_type="dedupe_only",
        comparisons=COMPARISONS,
        blocking_rules_to_generate_predictions=RULES,
        retain_matching_columns=False,
    )
    linker = Linker(DuckDBAPI(database).register("people"), settings, log_level="ERROR")
    sure = [block_on("forename", "surname", "dob"), block_on("forename", "email")]
    linker.training.estimate_probability_two_random_records_match(sure, recall=0.7)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e7, seed=1)
    for rule in (block_on("forename", "surname", "dob"), block_on("email")):
        linker.training.estimate_parameters_using_expectation_maximisation(
            rule, estimate_without_term_frequencies=True
        )
    laps["train"] = time.perf_counter()

    pairs = linker.inference.predict(threshold_match_probability=0.01)
    laps["predict"] = time.perf_counter()

    clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, THRESHOLD)
    found = database.table(clusters.physical_name).select("unique_id as record_id, cluster_id as entity_id")
    found.write_csv(str(options.clusters))
    laps["cluster"] = time.perf_counter()
    spans = zip(list(laps)[1:], laps.values(), strict=False)
    print("seconds:", ", ".join(f"{name} {laps[name] - since:.1f}" for name, since in spans))


if __name__ == "__main__":
    main()
