"""Month after month: what each kind of change does to the results and their history."""

import pytest

from jobs import death, onefold
from onefold.errors import CheckFailedError, OnefoldError

PEOPLE = {
    "anne": ("Vorlanec", "Anne", "19380412"),
    "berthe": ("Tarvouzel", "Berthe", "19310217"),
    "claire": ("Grandissol", "Claire", "19400822"),
    "denise": ("Brismandier", "Denise", "19291130"),
    "edith": ("Quesnoval", "Edith", "19330719"),
}
STRANGERS = [
    death(f"KERDAVOUX*PAUL{chr(65 + n)}/", 1, f"{1900 + n}0601", "56260", act=f"9{n}") for n in range(20)
]
NEWLY_DECEASED = "select left_id from confirmed_matches where confirmed_month = {month} order by 1"


def client(name, **changes):
    surname, given_names, born = PEOPLE[name]
    return {
        "id": name,
        "surname": surname,
        "given_names": given_names,
        "birth_date": born,
        "town": "Brest",
    } | changes


def died(name, **changes):
    surname, given_names, born = PEOPLE[name]
    return death(f"{surname}*{given_names}/".upper(), 2, born, "29019", "BREST", **{"act": name} | changes)


@pytest.fixture
def job(job):
    job.write_clients([client(name) for name in PEOPLE])
    job.write_deaths(STRANGERS, "deces-2019.txt")
    return job


def matched(job):
    return [row.left_id for row in job.query("select left_id from confirmed_matches order by 1")]


def last_changes(job):
    rows = job.query("select * from match_history where run_id = (select max(run_id) from runs)")
    return {(row.left_id, row.decision, row.reason) for row in rows}


def last_run(job):
    return job.query("select * from runs order by run_id")[-1]


def test_a_reissued_month_and_a_new_snapshot_withdraw_what_they_no_longer_hold(job):
    job.settings["sources"]["clients"]["snapshot"] = True
    (job.folder / "clients.csv").rename(job.folder / "clients-2020-04.csv")
    job.write_deaths([died("anne"), died("berthe"), died("denise")], "deces-2020-m04.txt")
    assert "lacks 2020-01, 2020-02, 2020-03," in job.run()
    job.query("create view mine as select left_id from confirmed_matches; grant select on matches to public")

    job.write_deaths([died("anne"), died("claire"), died("denise")], "deces-2020-m04.txt")
    job.run()
    assert matched(job) == ["anne", "claire", "denise"]
    assert last_changes(job) == {
        ("berthe", "no_match", "right record removed"),
        ("claire", "match", "new right record"),
    }
    assert last_run(job).work == "increment"
    assert [last_run(job).counts[name] for name in ("pairs scored", "matches", "withdrawn")] == [1, 3, 1]

    clients = [client("anne"), client("berthe"), client("claire", given_names="Odile"), client("edith")]
    job.write_clients(clients, "clients-2020-05.csv")
    job.write_deaths([died("edith", died="20110101")], "deces-2020-m05.txt")
    job.run()
    assert {(name, reason) for name, _, reason in last_changes(job)} == {
        ("claire", "left record changed"),
        ("denise", "left record removed"),
        ("edith", "new right record"),
    }
    assert job.query(NEWLY_DECEASED, month="2020-05") == [("edith",)]
    assert job.query("select first_seen_month from matches where left_id = 'anne'") == [("2020-04",)]
    assert job.query("select * from mine order by 1") == [("anne",), ("edith",)]
    assert job.query("select has_table_privilege('public', 'matches', 'select')") == [(True,)]

    # An old month that comes late undoes nothing, and its deaths are news now.
    job.write_deaths([died("berthe")], "deces-2020-m02.txt")
    job.run(month="2020-02")
    assert matched(job) == ["anne", "berthe", "edith"]
    assert job.query(NEWLY_DECEASED, month="2020-05") == [("berthe",), ("edith",)]
    assert last_run(job).missing_months == ["2020-01", "2020-03"]


def test_the_yearly_file_adds_nothing_to_its_months_and_a_file_gone_from_disk_keeps_its_rows(job):
    months = [[death("KERDAVOUX*JEAN/", 1, f"1950{n:02}02", "56260", act=f"8{n}")] for n in range(1, 13)]
    months[2].append(died("anne"))
    for number, lines in enumerate(months, 1):
        job.write_deaths(lines, f"deces-2020-m{number:02}.txt")
    job.run()
    before, deaths = job.query("select * from scores"), last_run(job).counts["right records"]

    job.write_deaths([line for lines in months for line in lines], "deces-2020.txt")
    (job.folder / "deaths" / "deces-2019.txt").unlink()
    job.run()
    assert (last_run(job).counts["right records"], last_run(job).counts["pairs scored"]) == (deaths, 0)
    assert job.query("select * from scores") == before != []
    assert not last_changes(job)
    assert job.run() == "Nothing is new."


def test_the_opposition_list_leaves_deaths_out_and_each_edition_replaces_the_last(job):
    job.settings["sources"]["deaths"]["opposition"] = "opposition*.csv"
    header = "Date de décès;Code du lieu de décès;Numéro d'acte de décès\n"
    job.write_deaths(
        [died("anne", died="20150304", act="417") + "X", died("berthe", place="01053", act="12")]
    )
    with pytest.raises(OnefoldError, match=r"no file matches opposition\*"):
        job.run()

    (job.folder / "opposition.csv").write_text(header + "20150304;75114;417\n")
    assert "1 left out by the opposition list" in job.run()
    assert matched(job) == ["berthe"]

    (job.folder / "opposition.csv").write_text(header + "15/01/2024;1053,0;0012\n")
    job.run()
    assert job.query("select left_id, death_act from scores") == [("anne", "417")]
    assert ("berthe", "no_match", "opposition") in last_changes(job)

    (job.folder / "opposition.csv").write_text(header)
    with pytest.raises(CheckFailedError, match="0 deaths replace 1"):
        job.run()

    (job.folder / "opposition.csv").write_text(header + "last spring;75114;417\n")
    with pytest.raises(OnefoldError, match="line 2: no date of death"):
        job.run()


def test_a_client_seen_after_the_death_goes_to_review(job):
    job.settings["sources"]["clients"]["last_seen"] = "seen"
    seen = {
        "anne": "2024-06-01",
        "berthe": "01/03/2019 09:30",
        "claire": "",
        "denise": "20/03/2019",
        "edith": "25/04/19",
    }
    twice = [client("anne", id="twice", seen=date) for date in ("2024-06-21", "2018-06-21")]
    job.write_clients([client(name, seen=date) for name, date in seen.items()] + twice)
    job.write_deaths([died(name, died="20190300" if name == "denise" else "20190301") for name in PEOPLE])
    job.run()
    assert matched(job) == ["berthe", "claire", "denise"]
    assert job.query("select left_id, decided_by from matches where decision = 'review' order by 1") == [
        (name, "rule: last seen after the death") for name in ("anne", "edith")
    ]


def judge(job, *rows):
    lines = "".join(f"{name};20240115-75114-{act};{verdict}\n" for name, act, verdict in rows)
    (job.folder / "verdicts.csv").write_text("Left_ID;right_id;Verdict\n" + lines)
    return onefold("labels", "import", job.path, job.folder / "verdicts.csv")


def test_verdicts_outrank_the_model_at_once_and_until_a_record_changes_materially(job):
    job.settings["sources"]["clients"]["last_seen"] = "seen"
    clients = {name: client(name, seen="2024-06-01" if name == "anne" else "") for name in PEOPLE}
    job.write_clients(list(clients.values()))
    job.write_deaths([*map(died, PEOPLE), died("edith", act="twice")])
    job.run()
    assert matched(job) == ["berthe", "claire", "denise"]

    assert (
        "line 3: no current record of deaths"
        in judge(job, ("anne", "anne", "same"), ("anne", "nobody", "same")).stderr
    )
    assert "Did you mean 'different'" in judge(job, ("anne", "anne", "diferent")).stderr
    assert (
        "line 2 and line 3: they disagree"
        in judge(job, ("anne", "anne", "same"), ("anne", "anne", "unsure")).stderr
    )
    assert not job.query("select 1 from labels")

    verdicts = [
        ("anne", "anne", "Different"),
        ("berthe", "berthe", "different"),
        ("claire", "claire", "same"),
    ]
    verdicts += [("denise", "denise", ""), ("edith", "twice", "same")]
    assert judge(job, *verdicts).stdout.strip() == "New verdicts: 4. Decisions changed: 4."
    assert judge(job, *verdicts).stdout.strip() == "New verdicts: 0. Decisions changed: 0."
    assert ("berthe", "no_match", "verdict") in last_changes(job)
    judged = job.decisions()
    assert sorted(left for left, _ in judged) == matched(job) == ["claire", "denise", "edith"]

    clients["anne"]["seen"], clients["berthe"]["birth_date"] = "2024-09-01", "17/02/1931"
    job.write_clients(list(clients.values()))
    job.run(refit=True)
    assert job.decisions() == judged

    job.write_clients(list((clients | {"claire": client("anne", id="claire", town="Dijon")}).values()))
    job.run()
    pair = "select decision, decided_by from scores where left_id = 'claire' and death_act = 'claire'"
    assert job.query(pair) == [("review", "changed since its verdict")]

    job.write_deaths([died("denise", act="berthe")], "deces-2025-m01.txt")  # and so both ids gain a suffix
    job.run()
    pair = "select right_id, decided_by from scores where left_id = 'berthe' order by score desc"
    assert job.query(pair)[0].right_id.startswith("20240115-75114-berthe-")
    assert job.query(pair)[0].decided_by == "verdict"
    assert "berthe" not in matched(job)


def test_a_changed_configuration_redoes_what_it_affects(job):
    job.write_deaths([died("anne")])
    job.run()
    job.settings["thresholds"] = {"match": "1"}
    job.write_clients([client(name, town="") for name in PEOPLE])
    job.run(through="load")
    job.write_clients([client(name) for name in PEOPLE])
    job.run()
    assert (last_run(job).work, last_run(job).model_version) == ("rescore", 1)
    assert last_changes(job) == {("anne", "review", "new thresholds")}

    del job.settings["thresholds"], job.settings["fields"]["sex"], job.settings["sources"]["clients"]["id"]
    (job.folder / "clients.csv").unlink()
    job.run()
    assert (last_run(job).work, last_run(job).model_version) == ("fit", 2)
    assert [list(row.weights).count("sex") for row in job.query("select * from confirmed_matches")] == [0]


def mentions(job, word):
    """The tables of the job's three schemas that hold a word."""
    tables = job.query(
        "select schemaname || '.' || tablename from pg_tables where starts_with(schemaname, {name})",
        name=job.name,
    )
    return [
        name
        for (name,) in tables
        if job.query(f"select 1 from {name} as t where t::text ilike {{word}}", word=f"%{word}%")
    ]


def test_what_is_forgotten_leaves_every_table_and_stays_out(job):
    job.write_deaths([died("anne", act="1"), died("berthe", act="2")], "deces-2020-m01.txt")
    job.write_deaths(
        [died("berthe", act="2"), died("claire", act="act77"), "STRAYED*LINE/"], "deces-2020-m02.txt"
    )
    job.run()
    judge(job, ("anne", "1", "same"), ("claire", "act77", "same"))
    assert {f"{job.name}.labels", f"{job.name}__work.surname_values"} < set(mentions(job, "vorlanec"))
    assert "nothing was erased" in onefold("forget", job.path, "anne", "nobody").stderr
    assert matched(job) == ["anne", "berthe", "claire"]

    done = onefold(
        "forget", job.path, "clients:anne", "20240115-75114-1", "--file", "deaths/deces-2020-m02.txt"
    )
    assert done.returncode == 0, done.stderr
    assert matched(job) == ["berthe"]
    assert [mentions(job, word) for word in ("vorlanec", ",anne,", "act77", "strayed")] == [[]] * 4

    job.write_clients([client(name) for name in reversed(PEOPLE)])
    job.write_deaths([died("anne", act="1")], "deces-2020-m03.txt")
    job.run()
    assert matched(job) == ["berthe"]
    assert [mentions(job, word) for word in ("vorlanec", "act77", "strayed")] == [[]] * 3

    del job.settings["sources"]["clients"]["id"]
    with pytest.raises(OnefoldError, match="bring back records that were forgotten"):
        job.run()
    job.settings["sources"]["customers"], job.settings["link"][0] = (
        job.settings["sources"]["clients"],
        "customers",
    )
    with pytest.raises(OnefoldError, match="stored under the source 'clients'"):
        job.run()
