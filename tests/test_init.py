"""`onefold init`. What it prints is read back as a configuration, and must find its files and columns."""

from pathlib import Path

import pytest
from typer.testing import CliRunner

from jobs import death
from onefold.cli import app
from onefold.config import read_config
from onefold.config.layout import sources_of
from onefold.demo.duplicates import write_people
from onefold.demo.products import write_products
from onefold.errors import OnefoldError
from onefold.readers import source


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def init(*names):
    printed = CliRunner().invoke(app, ["init", *names], catch_exceptions=False).stdout
    Path("guessed.yml").write_text(printed)
    config = read_config(Path("guessed.yml"))
    for side in sources_of(config):
        (path,) = source.files_on_disk(side, config.folder).values()
        assert not any(batch.rejects.height for batch in source.read(side, path))
    return printed, config


def headers(config, at=0):
    return {given.label: given.header for given in sources_of(config)[at].inputs}


def types(config):
    return {name: options.type for name, options in config.fields.items()}


@pytest.mark.parametrize("write", [write_people, write_products])
def test_the_examples_are_guessed_as_they_are_written(write):
    write(Path(), "example", 300)
    written = read_config(Path("linkage.yml"))
    _, guessed = init(*(side.source.files[0] for side in sources_of(written)))
    for ours, theirs in zip(sources_of(guessed), sources_of(written), strict=True):
        assert ours.source.id == theirs.source.id
        one, other = ({(i.header.lower(), i.field.type.name) for i in side.inputs} for side in (ours, theirs))
        assert one == other


def test_french_clients_go_before_the_register():
    Path("in").mkdir()
    Path("in/Clients (été).csv").write_text(
        "Export du 3 mars;;;;;;;;;;\n\n"
        "N° client;CIVILITÉ;Nom;NOM DE NAISSANCE;Prénom;Né(e) le;Né à;Dépt naissance;Pays de naissance;Solde;"
        "Dernier contact\n41;Mme;Brismandier;Tarvouzel;Odette;17/02/1931;Dijon;21;France;12,50;01/06/2024\n",
        encoding="cp1252",
    )
    Path("d.txt").write_text(death("TARVOUZEL*ODETTE/", 2, "19310217", "21231"))
    printed, config = init("d.txt", "in/Clients (été).csv")
    assert config.link == ("clients_ete", "deaths")
    assert (config.sources["clients_ete"].id, config.sources["deaths"].format) == (
        "N° client",
        "insee-deaths",
    )
    assert headers(config) == {
        "surname": "NOM DE NAISSANCE", "surname_2": "Nom", "given_names": "Prénom", "sex": "CIVILITÉ",
        "birth_date": "Né(e) le", "birth_place_town": "Né à", "birth_place_department": "Dépt naissance",
        "birth_place_country": "Pays de naissance", "last_seen": "Dernier contact",
    }  # fmt: skip
    assert "# Left out: 'Solde'" in printed
    assert "'Dernier contact' do not show whether" in printed and "# date_order: day_first" in printed
    assert not any(value in printed for value in ("Tarvouzel", "TARVOUZEL", "Dijon", "1931", "12,50"))


@pytest.mark.parametrize(
    ("header", "number"), [("N° SS", "1380429019123"), ("Code", "1 38 04 29 019 123 71")]
)
def test_a_social_security_number_stands_in_for_the_columns_that_it_supplies(header, number):
    Path("a.csv").write_text(f"Client;Nom;Prénom;{header}\nC1;Vorlanec;Michel;{number}\n")
    Path("d.txt").write_text(death("VORLANEC*MICHEL/", 1, "19380412", "29019"))
    _, config = init("a.csv", "d.txt")
    assert config.from_nir("a") == ["sex", "birth_date", "birth_place"]
    assert headers(config) == {"surname": "Nom", "given_names": "Prénom", "nir": header}


def test_values_tell_what_headers_do_not():
    Path("a.csv").write_text(
        "a\tname\tb\tc\td\te\tf\tg\tlat\tlng\n"
        "k1\tJohn Lind\t25\t3\t1984\tj@example.org\t+33 6 12 34 56 78\tred|blue\t48.1\t2.3\n"
        "k2\tRuiz, Mary\t9\t11\t1955\tm@example.org\t(617) 555-0142\tred\t-3.5\t7\n"
    )
    _, config = init("a.csv")
    assert (config.dedupe, config.sources["a"].id, config.fields["g"].separator) == (["a"], "a", "|")
    assert headers(config).items() >= {"email": "e", "phone": "f", "full_name": "name"}.items()
    assert headers(config).items() >= {"birth_date_day": "b", "birth_date_year": "d"}.items()
    assert headers(config)["coordinates_longitude"] == "lng"


def test_a_full_name_is_paired_with_two_columns_and_a_repeated_id_is_no_id():
    Path("a.csv").write_text("id,fullName,Fax\n1,Ana Ruiz,1\n1,Bo Chen,2\n")
    Path("b.csv").write_text("Nachname;Vorname;PLZ\nRuiz;Ana;10115\n")
    printed, config = init("a.csv", "b.csv")
    assert types(config) == {"full_name": "full_name"}
    assert headers(config, 1) == {"full_name": "Vorname", "full_name_2": "Nachname"}
    assert config.sources["a"].id is None
    assert "Left out: 'PLZ'" in printed


def test_a_header_that_its_values_belie_is_not_believed():
    Path("a.csv").write_text("Title,Genre,Email\nDune Road,travel,yes\nOld Salt,crime,no\n")
    assert types(init("a.csv")[1]) == {"title": "text", "genre": "text", "email": "text"}


def test_odd_headers_stay_valid():
    odd = ["group", "order", "Select", 'o"dd', "{{ x }}", "a: b #c", "two\nlines", "王", "*"]
    quoted = ",".join('"' + header.replace('"', '""') + '"' for header in odd)
    rows = "".join(f"{n},{name},{f'{name},' * len(odd)},x,y\n" for n, name in enumerate(("Ana", "Bo")))
    Path("1 [a].csv").write_text(f"Unique ID,first name,{quoted},,twice,Twice\n{rows}")
    printed, config = init("1 [a].csv")
    assert list(headers(config).values()) == ["first name", *odd]
    assert "Left out: 'Twice'" in printed


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ([""], "the file is empty"),
        (["PK\x03\x04\x14"], "End its name with .xlsx or .zip"),
        (["\x7fELF\x02\x01"], "Save it as CSV"),
        (["Ruiz,Ana,ana@mail.example,12 Main Street\n"], "the first line looks like a record"),
        ([death("RUIZ*ANA/", 2, "19310217", "21231")], "Give a file of clients"),
        (["surname\nRuiz\n", "price\n12\n"], "no column to compare that both files have"),
    ],
)
def test_what_cannot_be_guessed_is_refused(texts, message):
    for at, text in enumerate(texts):
        Path(str(at)).write_text(text)
    with pytest.raises(OnefoldError, match=message) as failure:
        init(*map(str, range(len(texts))))
    assert "ruiz" not in str(failure.value).lower()
