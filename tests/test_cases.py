"""Faults that users of linkage tools meet. Each must be right in a tiny file and among thousands."""

import csv

import openpyxl
import pytest

from jobs import CLIENT_COLUMNS, death
from onefold.commands.export import export
from onefold.demo.files import write_sample

DEATHS = {
    "marcelle": ("VORLANEC*MARCELLE/", 2, "19380412", "29019", "BREST"),
    "odette": ("TARVOUZEL*ODETTE LUCIE/", 2, "19310217", "21231", "DIJON"),
    "yvette": ("GRANDISSOL*YVETTE/", 2, "19400822", "78018", "ARGENTEUIL"),
    "jean": ("MARTIN*JEAN/", 1, "19350314", "44109", "NANTES"),
    "ahmed": ("ZELKOUMI*AHMED/", 1, "19350000", "93352", "BONE", "ALGERIE"),
    "abdelkader": ("HOUMANIDI*ABD-EL-KADER/", 1, "19420506", "13055", "MARSEILLE"),
    "louis": ("PRADOUILLE*LOUIS FRANCK/", 1, "19290930", "07338", "VERNOUX-EN-VIVARAIS"),
    "jeannine": ("QUESNOVAL*JEANNINE SYLVIE/", 2, "19330719", "29220", "PONT-L'ABBE"),
    "yves": ("KERBOULEZ*YVES MARIE/", 1, "19350607", "29019", "BREST"),
    "mamadou": ("DIALLO*MAMADOU/", 1, "19500101", "99330", "LABE", "GUINEE"),
    "paul": ("KERDAVOUX*JEAN PAUL/", 1, "19441103", "56260", "VANNES"),
}
CLIENTS = [
    "twin;Vorlanec;;Marcel;;12/04/1938;Brest;;",
    "birth name second;Brismandier;Tarvouzel;Odette;;17/02/1931;Dijon;;",
    "birth name first;Tarvouzel;Brismandier;Odette;;17/02/1931;Dijon;;",
    "both in one cell;Brismandier née Tarvouzel;;Odette;;17/02/1931;Dijon;;",
    "married name alone;Brismandier;;Odette;;17/02/1931;Dijon;;",
    "moved in 1968;Grandissol;;Yvette;;22/08/1940;Argenteuil;95;",
    "names swapped;Yvette;;Grandissol;;22/08/1940;Argenteuil;95;",
    "good date;Martin;;Jean;;14/03/1935;;;",
    "bad date;Martin;;Jean;;31/02/19x5;;;",
    "no date;Martin;;Jean;;;;;",
    "namesake son;Martin;;Jean;M;02/09/1961;Nantes;44;",
    "born in Algeria;Zelkoumi;;Ahmed;;31/12/1935;Annaba;;Algérie",
    "run together;Houmanidi;;Abdelkader;M;06/05/1942;Marseille;;",
    "reordered;Pradouille;;Franck Louis;M;30/09/1929;Vernoux;;",
    "sounds alike;Quesnoval;;Janine;F;19/07/1933;Pont l Abbé;;",
    "son with the same birthday;Kerboulez;;Yves;M;07/06/1965;Brest;;",
    "1 January elsewhere;Diallo;;Mamadou;M;01/01/1950;Dakar;;Sénégal",
    "compound twin;Kerdavoux;;Jean-Pierre;M;03/11/1944;Vannes;;",
    "stray byte;Fauverne;;Léonie;F;23/08/1933;Brest;;",
    "garbled;Fauverne;;LÃ©onie;F;23/08/1933;Brest;;",
    "in Latin-1;Aubrayel;;Hélène;F;25/03/1928;Sète;;",
]
SHOWN = ("surname", "given_names", "town")
CODE = ("=1+1", "<script>alert(1)</script>", "'); drop table x; --")


@pytest.fixture(scope="module", params=[0, 5000], ids=["alone", "among thousands"])
def linked(request, new_job, tmp_path_factory):
    job = new_job()
    clients = [dict(zip(CLIENT_COLUMNS, line.split(";"), strict=True)) for line in CLIENTS]
    job.write_deaths([death(*person, act=act[:9]) for act, person in DEATHS.items()], "deces-2023.txt")
    stray = death("FAUVERNE*LEONIE/", 2, "19330823", "29019", "BREST", "#", act="stray")
    with (job.folder / "deaths" / "deces-2023.txt").open("ab") as file:
        file.write(stray.encode().replace(b"#", b"\x81"))
    latin = death("AUBRAYEL*HÉLÈNE/", 2, "19280325", "34301", "SÈTE", act="latin")
    (job.folder / "deaths" / "deces-2022.txt").write_text(latin, encoding="latin-1")
    clients.append(dict(zip(SHOWN, CODE, strict=True), id="code", birth_date="13/07/1927"))
    job.write_deaths(
        [death(f"{CODE[0]}*{CODE[1]}/", 1, "19270713", "", CODE[2], act="code")], "deces-2021.txt"
    )
    if request.param:
        write_sample(job.folder, "unused", request.param, seed=3)
        with (job.folder / "clients.csv").open() as file:
            others = list(csv.reader(file, delimiter=";"))[1:]
        clients += [dict(zip(CLIENT_COLUMNS, row, strict=False)) for row in others]
    job.write_clients(clients)
    job.summary = job.run()
    return job


def best(job, client):
    rows = job.query("select * from scores where left_id = {id} order by score desc", id=client)
    return rows[0] if rows else None


@pytest.mark.parametrize(
    "client",
    [
        "twin",
        "compound twin",
        "namesake son",
        "son with the same birthday",
        "1 January elsewhere",
        "bad date",
        "no date",
    ],
)
def test_someone_who_may_be_alive_is_never_matched(linked, client):
    assert not linked.query("select 1 from confirmed_matches where left_id = {id}", id=client)


@pytest.mark.parametrize(
    ("client", "act"),
    {
        "birth name second": "odette",
        "birth name first": "odette",
        "both in one cell": "odette",
        "moved in 1968": "yvette",
        "names swapped": "yvette",
        "run together": "abdelkade",
        "reordered": "louis",
        "sounds alike": "jeannine",
        "stray byte": "stray",
        "garbled": "stray",
        "in Latin-1": "latin",
    }.items(),
)
def test_one_person_written_in_two_ways_is_matched(linked, client, act):
    assert (best(linked, client).decision, best(linked, client).death_act) == ("match", act)


@pytest.mark.parametrize("client", ["married name alone", "born in Algeria", "good date"])
def test_thin_evidence_reaches_review_at_least(linked, client):
    assert best(linked, client).decision in ("match", "review")


@pytest.mark.parametrize("client", ["moved in 1968", "born in Algeria"])
def test_a_place_agrees_across_its_history(linked, client):
    assert best(linked, client).agreement["birth_place"] == "same"


def test_a_partial_date_agrees_on_its_year_and_gains_no_day(linked):
    pair = best(linked, "born in Algeria")
    assert pair.weights["birth_date"] > 0
    assert pair.right_values["birth_date"] == "19350000"


def test_a_bad_date_is_counted_and_its_record_kept(linked):
    kept = linked.query("select record_id from {work}.records where record_id like '% date'")
    assert len(kept) == 3
    assert "1 birth_date" in linked.summary
    assert not linked.query("select 1 from rejects")


def test_names_that_look_like_code_stay_text(linked, tmp_path):
    export(linked.path, "matches", tmp_path / "out.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx", data_only=True).active.values
    row = next(dict(zip(header, row, strict=True)) for row in rows if "code" in row)
    assert (row["left_surname"], row["left_given_names"], row["left_birth_place_town"]) == CODE
    assert not any(text in linked.summary for text in CODE)


def test_without_given_names_nothing_rules_out_a_twin(job):
    del job.settings["fields"]["given_names"]
    job.settings["sources"]["clients"]["date_order"] = "day_first"
    job.write_deaths([death(*DEATHS["marcelle"])])
    job.write_clients([dict(zip(CLIENT_COLUMNS, CLIENTS[0].split(";"), strict=True))])
    job.run()
    assert job.query("select decision, decided_by from scores") == [("review", "rule: may be a twin")]
