import pytest

from onefold.errors import OnefoldError
from onefold.months import checked_month, month_of, spans_one_month


@pytest.mark.parametrize(
    "name",
    [
        "deces-2025-m03.txt",
        "Deces_2025_M03.zip",
        "2019/clients_2025-03_v2.csv",
        "clients_2025-3.csv",
        "clients_202503.csv",
        "clients_032025.csv",
        "clients 03-2025.csv",
        "clients_20250312.csv",
        "clients_12032025.csv",
        "clients 12.03.2025 10h30.csv",
        "clients_2025-03-12T10-30-00.csv",
        "clients_20250312_2030.csv",
        "Clients Mars 2025.csv",
        "clients_2025_march.csv",
    ],
)
def test_a_month_is_read_however_it_is_written(name):
    assert month_of(name) == "2025-03"
    assert spans_one_month(name)


@pytest.mark.parametrize("name", ["clients août 2025.csv", "clients aou\u0302t 2025.csv"])
def test_the_name_of_a_month_may_have_its_accent(name):
    assert month_of(name) == "2025-08"


@pytest.mark.parametrize(
    ("name", "month"),
    [
        ("deces-2024.txt", "2024-12"),
        ("deces-2024-t1.txt", "2024-03"),
        ("clients_Q2_2024.csv", "2024-06"),
        ("deces-2010-2019-csv.zip", "2019-12"),
        ("clients_colmar_2024.csv", "2024-12"),
        ("clients.csv", None),
        ("2024/clients_120245.csv", None),
    ],
)
def test_a_longer_period_counts_as_its_last_month(name, month):
    assert month_of(name) == month
    assert not spans_one_month(name)


@pytest.mark.parametrize("text", ["2025-13", "2025-3", "03-2025", "2025", ""])
def test_a_badly_written_month_is_refused_with_an_example(text):
    with pytest.raises(OnefoldError, match="YYYY-MM"):
        checked_month(text)
