"""Birthplaces through a real run: from the packaged geography, and with INSEE's official files."""

import gzip
import zipfile

import pytest

from jobs import death
from onefold.errors import OnefoldError

# Town, department and country as a client file gives them; code and label as the register does; the town.
SAME_PLACES = {
    "1968": (("Argenteuil", "95", ""), ("78018", "ARGENTEUIL"), "ARGENTEUIL"),
    "department before 1968": (("Suresnes", "75", ""), ("92073", "SURESNES"), "SURESNES"),
    "former department name": (("Saint-Denis", "Seine", ""), ("75066", "SAINT-DENIS"), "ST DENIS"),
    "merger": (("Annecy-le-Vieux", "74", ""), ("74010", "ANNECY"), "ANNECY"),
    "retired code": (("Annecy", "74", "France"), ("74268", ""), "ANNECY"),
    "learnt label": (("Châlons-sur-Marne", "51", ""), ("51108", "CHALONS-SUR-MARNE"), "CHALONS EN CHAMPAGNE"),
    "Corsica": (("Ajaccio", "2A", ""), ("20004", "AJACCIO"), "AJACCIO"),
    "arrondissement": (("Lyon 3e", "69", ""), ("69383", "LYON 3E  ARRONDISSEMENT"), "LYON"),
    "overseas": (("St-Denis", "", "Réunion"), ("97411", "SAINT-DENIS"), "ST DENIS"),
    "misspelt": (("Quimpre", "Finistère", ""), ("29232", "QUIMPER"), "QUIMPER"),
    "missing country": (("Dijon", "21", "N/A"), ("21231", "DIJON"), "DIJON"),
    "French Algeria": (("Annaba", "", "Algérie"), ("93352", "BONE"), "ANNABA"),
    "Algerian department": (("Oran", "92", "France"), ("99352", "ORAN"), "ORAN"),
    "retired country code": (("Nicosia", "", "Cyprus"), ("99143", "NICOSIE"), "NICOSIA"),
}

# Invented communes, in the columns of INSEE's files. 01901 merged into 01902, and that into 01903.
COMMUNES = """\
TYPECOM,COM,REG,DEP,CTCD,ARR,TNCC,NCC,NCCENR,LIBELLE,CAN,COMPARENT
COM,01903,84,01,01D,012,0,VAL TORVEL,Val-Torvel,Val-Torvel,0108,
COMD,01903,,,,,0,TORVEL,Torvel,Torvel,,01903
COMD,01902,,,,,0,BRISMONT,Brismont,Brismont,,01903
"""
HISTORY = """\
"TYPECOM","COM","TNCC","NCC","NCCENR","LIBELLE","DATE_DEBUT","DATE_FIN"
"COM","29019","0","KERVOUZEL","Kervouzel","Kervouzel","1943-01-01","1950-01-01"
"COM","29019","0","BREST","Brest","Brest","1950-01-01",""
"""
MOVES = """\
MOD,DATE_EFF,TYPECOM_AV,COM_AV,TNCC_AV,NCC_AV,NCCENR_AV,LIBELLE_AV,\
TYPECOM_AP,COM_AP,TNCC_AP,NCC_AP,NCCENR_AP,LIBELLE_AP
31,1973-01-01,COM,01901,0,GRANDISSE,Grandisse,Grandisse,COM,01902,0,BRISMONT,Brismont,Brismont
"""
COUNTRIES = """\
COG,CRPAY,LIBCOG,LIBENR,DATE_DEBUT,DATE_FIN
99139,,Lusitanie,Royaume de Lusitanie,1943-01-01,1950-01-01
99139,,Espagne,Espagne de l’Ouest,1943-01-01,1950-01-01
"""


def normalised(job, clients, deaths):
    """The rows of birth_place_values, by the tuple that each client or death gave."""
    job.write_clients(
        [
            {"id": number, "surname": "Vorlanec", "town": town, "department": department, "country": country}
            for number, (town, department, country) in enumerate(clients)
        ]
    )
    job.write_deaths(
        death("VORLANEC*ANNE/", 2, "19380412", code, town, act=str(number))
        for number, (code, town) in enumerate(deaths, 1)
    )
    job.run(through="normalise")
    return {
        (row.given_code, row.given_town)
        if row.given_code
        else (row.given_town, row.given_department, row.given_country): row
        for row in job.query("select * from {work}.birth_place_values")
    }


@pytest.fixture(scope="module")
def packaged(new_job):
    clients, deaths, _ = zip(*SAME_PLACES.values(), strict=True)
    return normalised(new_job(), [*clients, ("Saint-Denis", "", ""), ("Quimpre", "21", "")], deaths)


@pytest.fixture(scope="module")
def official(new_job):
    job = new_job()
    job.settings["geography"] = "cog"
    folder = job.folder / "cog"
    folder.mkdir()
    (folder / "v_commune_2026.csv").write_text(COMMUNES, encoding="utf-8-sig")
    (folder / "v_commune_depuis_1943.csv.gz").write_bytes(gzip.compress(HISTORY.encode()))
    with zipfile.ZipFile(folder / "cog.zip", "w") as archive:
        archive.writestr("v_mvt_commune_2026.csv", MOVES)
        archive.writestr("v_pays_et_territoire_depuis_1943.csv", COUNTRIES)
        archive.writestr("another_table.csv", "COM_COMER,LIBELLE,DATE_FIN\n97501,Ailleurs,\n")
    clients = [
        *((town, "01", "") for town in ("Val-Torvel", "Torvel", "Brismont", "Grandisse")),
        ("Kervouzel", "29", ""),
        ("", "", "Lusitanie"),
        ("", "", "Espagne"),
    ]
    return normalised(job, clients, [("01901", ""), ("78018", "")])


@pytest.mark.parametrize(("client", "register", "town"), SAME_PLACES.values(), ids=SAME_PLACES)
def test_both_sources_reach_the_same_place(packaged, client, register, town):
    left, right = packaged[client], packaged[register]
    assert left.place is not None
    assert (left.place, left.area, left.district) == (right.place, right.area, right.district)
    assert left.town == right.town == town


def test_a_place_has_coordinates_and_a_population(packaged):
    argenteuil = packaged["78018", "ARGENTEUIL"]
    assert (argenteuil.place, argenteuil.stated_area, argenteuil.area) == ("95018", "78", "95")
    assert (argenteuil.latitude, argenteuil.longitude) == pytest.approx((48.95, 2.25), abs=0.05)
    assert 90_000 < argenteuil.population < 130_000


def test_a_doubtful_town_keeps_its_name_and_gets_no_place(packaged):
    shared_name, other_department = packaged["Saint-Denis", "", ""], packaged["Quimpre", "21", ""]
    assert (shared_name.place, shared_name.town) == (None, "ST DENIS")
    assert (other_department.place, other_department.town) == (None, "QUIMPRE")


def test_official_files_give_the_name_before_a_renaming(official):
    assert official["Kervouzel", "29", ""].place == "29019"


def test_official_files_lead_through_every_merger(official):
    given = [(town, "01", "") for town in ("Val-Torvel", "Torvel", "Brismont", "Grandisse")] + [("01901", "")]
    assert {(official[each].place, official[each].town) for each in given} == {("01903", "VAL TORVEL")}


def test_a_former_country_name_counts_unless_a_country_bears_it_today(official):
    assert official["", "", "Lusitanie"].area == "99139"
    assert official["", "", "Espagne"].area == "99134"


def test_official_files_add_to_the_packaged_places(official):
    assert official["78018", ""].place == "95018"
    assert official["78018", ""].latitude is not None


def test_a_folder_without_official_files_is_refused(job):
    job.settings["geography"] = "deaths"
    with pytest.raises(OnefoldError, match=r"geography: .* holds none of INSEE's files"):
        normalised(job, [("Brest", "29", "")], [("29019", "BREST")])
