import pytest

from jobs import death
from onefold.config import read_config
from onefold.config.layout import sides_of, sources_of
from onefold.errors import OnefoldError

CONFIG = """\
name: deceased
link: [clients, deaths]
fields:
  surname: surname
  sex: sex
  birth_place: birth_place
sources:
  clients:
    files: clients.csv
    id: number
    columns:
      sex: {map: {1: M}}
      birth_place: {town: Town}
  deaths:
    files: deces-*
    format: insee-deaths
thresholds: {match: 0.95}
"""


def client_columns(folder, old, new):
    path = folder / "linkage.yml"
    path.write_text(CONFIG.replace(old, new))
    return {given.label: given for given in sides_of(read_config(path))[0].inputs}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("name:", "nam:", "unknown key 'nam'. Did you mean 'name'?"),
        ("files: clients", "file: clients", "sources.clients: unknown key 'file'. Did you mean 'files'?"),
        ("[clients,", "[client,", "link: unknown source 'client'. Did you mean 'clients'?"),
        (": surname", ": Surnam", "fields.surname.type: unknown type 'Surnam'. Did you mean 'surname'?"),
        ("sex: {", "sexe: {", "sources.clients.columns: unknown field 'sexe'. Did you mean 'sex'?"),
        ("{town:", "{twon:", "columns.birth_place: unknown key 'twon'. Did you mean 'town'?"),
        ("{map:", "{mpa:", "columns.sex: unknown key 'mpa'. Did you mean 'map'?"),
        ("insee-deaths", "insee_death", "format: unknown format 'insee_death'. Did you mean 'insee-deaths'?"),
        ("id: number", "encoding: utf9", "encoding: unknown encoding 'utf9'. Did you mean 'utf-8'?"),
        ("  sex: sex", "  sex: sex\n  birth_place_town: text", "a column of 'birth_place'. Rename one"),
        ("name: deceased", "name: a\nfolder: b", "unknown key 'folder'"),
        ("name: deceased", "name: a\n[b]: c", "unknown key"),
        ("name: deceased", "name: a\nname: b", 'line 2: duplicate key "name"'),
        ("name: deceased", "", "name: this key is required."),
        ("name: deceased", "name: Our clients", "name: use up to 40 lower-case letters"),
        ("[clients, deaths]", "[clients, deaths, more]", "link: give two sources"),
        ("files: clients.csv", "files:", "sources.clients.files: this cannot be empty."),
        ("id: number", "id: [a, b]", "sources.clients.id: write a single value"),
        ("id: number", "snapshot: ture", "sources.clients.snapshot: write true or false."),
        ("0.95", "95", "thresholds.match: write a number of at most 1."),
        ("{1: M}", "{1:M}", "columns.sex.map: put a space after each colon"),
        ("{1: M}", "{[1, 2]: M}", "columns.sex.map: write a table of codes"),
        ("{1: M}", "codes.csv", "sources.clients.columns.sex.map: there is no file"),
        ("Town}", "Town, map: {a: b}}", "columns.birth_place: put `map` inside the part"),
        ("fields:", "dedupe: [clients]\nfields:", "or `dedupe: [sources]`, and only one of them."),
        ("link: [clients, deaths]", "", "write either `link: [left, right]` or `dedupe: [sources]`"),
        ("link: [clients, deaths]", "dedupe: [clients, clients]", "dedupe: name different sources."),
        ("link: [clients, deaths]", "dedupe: client", "dedupe: unknown source 'client'. Did you mean"),
        (
            "link: [clients, deaths]",
            "dedupe: [clients, deaths]",
            "insee-deaths and last_seen belong to `link`",
        ),
        (
            "link: [clients, deaths]",
            "dedupe: clients\ncardinality: one_to_one",
            "cardinality belongs to `link`",
        ),
        ("fields:", "cardinality: one-to-one\nfields:", "Did you mean 'one_to_one'?"),
        ("fields:", "cautious: very\nfields:", "cautious: write true or false."),
        ("fields:", "blocking: [[surnam, sex]]\nfields:", "blocking: unknown field 'surnam'. Did you mean"),
        ("fields:", "blocking: surname\nfields:", "blocking: write a list here"),
        ("fields:", "blocking: [[]]\nfields:", "blocking: this cannot be empty."),
        ("fields:", "blocking: [[a, b, c, d, e, f, g]]\nfields:", "blocking: write 6 at most."),
        ("sex: sex", "sex: {type: sex, separator: x}", "fields.sex: separator belongs to the type set."),
        ("sex: sex", "sex: {type: set, separator: ''}", "fields.sex.separator: this cannot be empty."),
        ("0.95", "'0,95'", "thresholds.match: write a number, such as 0.9."),
        ("format:", "nir: x\n    format:", "supplies the id and the columns"),
        ("{map: {1: M}}", "", "sources.clients.columns.sex: a link needs each field on both sides."),
        ("    id", "\tid", "line 10"),
        ("    id", "\tid", "Indent with spaces"),
        (CONFIG, "", "it needs the keys name, link or dedupe, fields and sources"),
    ],
)
def test_a_mistake_names_the_key_and_the_remedy(tmp_path, old, new, message):
    with pytest.raises(OnefoldError) as failure:
        client_columns(tmp_path, old, new)
    assert message in str(failure.value)


ACCENTED = CONFIG.replace("Town", "Né à").replace("number", "2024").replace("{1: M}", "{1: M, NO: no}")


@pytest.mark.parametrize(
    "content",
    [
        *(ACCENTED.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")),
        *(
            ACCENTED.replace(old, new).encode()
            for old, new in [
                ("\n", "\r\n"),
                ("\n", "\r"),
                ("\n", "  # noté\n\n"),
                (": ", " : "),
                (": ", ":\xa0"),
                ("  ", "\xa0\xa0"),
                ("  ", "    "),
                ("name: deceased", "---\nname: deceased"),
                ("2024", '"2024"'),
                ("NO: no", "'NO': 'no'"),
                (": surname", ": Surname"),
                ("insee-deaths", "INSEE-deaths"),
                ("[clients, deaths]", "\n- clients\n- deaths"),
                ("id:", "snapshot: NO\n    id:"),
                ("id:", "snapshot: False\n    id:"),
            ]
        ),
    ],
    ids=lambda _: "",
)
def test_a_configuration_is_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "clean.yml").write_text(ACCENTED)
    (tmp_path / "other.yml").write_bytes(content)
    config = read_config(tmp_path / "other.yml")
    assert config == read_config(tmp_path / "clean.yml")
    assert sources_of(config)[0].headers == ["2024", "surname", "sex", "Né à"]


DEDUPE = """\
name: people
dedupe: [old, new]
fields: {surname: surname, phone: phone}
sources:
  old: {files: old.csv, columns: {%s}}
  new: {files: new.csv, columns: {%s}}
"""


@pytest.mark.parametrize("nothing", ["", "~", "null", "[]", "''"])
def test_a_source_of_duplicates_may_lack_a_field(tmp_path, nothing):
    (tmp_path / "linkage.yml").write_text(DEDUPE % (f"phone: {nothing} ", ""))
    sources = sources_of(read_config(tmp_path / "linkage.yml"))
    assert [source.headers for source in sources] == [["surname"], ["surname", "phone"]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("phone: ~", "phone: ~", "phone: no source has it"),
        ("phone: ~, surname: ~", "", "every field is blank"),
    ],
)
def test_blank_fields_must_leave_something_to_compare(tmp_path, old, new, message):
    (tmp_path / "linkage.yml").write_text(DEDUPE % (old, new))
    with pytest.raises(OnefoldError, match=message):
        read_config(tmp_path / "linkage.yml")


def test_codes_stay_text(tmp_path):
    columns = client_columns(tmp_path, "{1: M}", "{01: M, NO: F, 9: }")
    assert columns["sex"].codes == {"01": "M", "NO": "F", "9": ""}


def test_a_part_with_no_column_reads_the_column_of_its_own_name(tmp_path):
    columns = client_columns(tmp_path, "Town}", "Town, country: {map: {1: France}}}")
    assert columns["birth_place_country"].header == "country"


@pytest.mark.parametrize("text", ['1,M\n2,"F"\n', "\ufeff1 ; M\r\n\r\n2 ; F\r\n", "1\tM\tman\n2\tF\twoman"])
def test_a_file_of_codes_is_read_however_it_was_saved(tmp_path, text):
    (tmp_path / "codes.csv").write_text(text)
    assert client_columns(tmp_path, "{1: M}", "codes.csv")["sex"].codes == {"1": "M", "2": "F"}


@pytest.mark.parametrize(("text", "message"), [("1\n2\n", "two columns"), ("1;M\n1;F\n", "'1' two meanings")])
def test_an_unusable_file_of_codes_is_refused(tmp_path, text, message):
    (tmp_path / "codes.csv").write_text(text)
    with pytest.raises(OnefoldError, match=message):
        client_columns(tmp_path, "{1: M}", "codes.csv")


def test_mapped_codes_link_like_what_they_stand_for(job):
    columns = job.settings["sources"]["clients"]["columns"]
    columns["sex"] = {"map": {"1": "F", "2": "M", "Dame âgée": "F"}}  # the reverse of the register's
    columns["birth_place"]["town"] = {"column": "town", "map": "towns.csv"}
    (job.folder / "towns.csv").write_text("code;town\n007;Dijon\n")
    odette = {"surname": "Tarvouzel", "given_names": "Odette", "birth_date": "17/02/1931"}
    job.write_clients(
        [
            odette | {"id": "coded", "sex": "1", "town": "7"},
            odette | {"id": "float", "sex": "1.0", "town": "7,0"},
            odette | {"id": "in NFD", "sex": "dame a\u0302ge\u0301e", "town": "007"},
            odette | {"id": "plain", "sex": "F", "town": "Dijon"},
        ]
    )
    job.write_deaths([death("TARVOUZEL*ODETTE/", 2, "19310217", "21231", "DIJON")])
    job.run()
    coded, *others, plain = job.query("select * from confirmed_matches order by left_id")
    assert [pair.agreement for pair in (coded, *others)] == [plain.agreement] * 3
    assert (coded.left_values["sex"], coded.left_values["birth_place_town"]) == ("1", "7")
