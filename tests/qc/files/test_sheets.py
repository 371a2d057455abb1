import csv
import datetime
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qc.files.sheets import Column, InputError, read_sheet
from tests.stimuli.factories import workbook, zip_of

PEOPLE = (
    Column("phone", ("mobile",), keywords=("phone", "whatsapp")),
    Column("name", keywords=("name",)),
    Column("town", required=False),
)


def people(data, name="people.csv", **limits):
    rows = read_sheet(name, data.encode() if isinstance(data, str) else data, PEOPLE, **limits)
    return [(row.line, row["name"], row["phone"], row.problem) for row in rows]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('name,phone\n"Rao, Asha",0987\n', 2),
        ("\ufeffNAME;Mobile\r\nRao, Asha;0987\r\n", 2),
        ("name\tphone\rRao, Asha\t0987", 2),
        ("phone | name |\n 0987 | Rao, Asha |\n", 2),
        ("sep=:\nname:phone\nRao, Asha:0987\n", 3),
        ('Name and phone list,,\n\nname,x,phone\n,,\n"Rao, Asha",,0987\n\nname,x,phone\n', 5),
        ('Time,What is your name?,"Your WhatsApp number\n(10 digits)"\n1, "Rao, Asha",0987\n', 3),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text, line):
    assert people(text) == [(line, "Rao, Asha", "0987", None)]


@given(
    st.lists(st.tuples(*[st.text('aब0 ,;|\t"\n', max_size=8).map(lambda s: f"{s}.")] * 2)),
    st.sampled_from(",;|\t"),
)
def test_whatever_the_csv_module_writes_comes_back(rows, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("name", "phone"), *rows])
    assert [row[1:] for row in people(text.getvalue())] == [
        (name.strip(), phone.strip(), None) for name, phone in rows
    ]


def test_a_title_with_a_keyword_is_not_the_header():
    rows = read_sheet("a.csv", b"Phone list\nTime,Your phone\n1,0987\n", PEOPLE[:1])
    assert [row["phone"] for row in rows] == ["0987"]


def test_a_bad_row_spoils_no_other():
    rows = people('name,phone\n"Asha,1\nRao, Ravi,2\n"Mira",3\n')
    assert "quotation mark" in rows[0][3]
    assert rows[1][3] == "it has 3 cells, but the header has 2"
    assert rows[2] == (4, "Mira", "3", None)


def test_a_workbook_keeps_numbers_as_they_are_shown():
    rows = [["Title"], [], ["Name", "Phone"], [datetime.date(2020, 3, 4), 9876543210.0], ["B", 42]]
    book = openpyxl.load_workbook(io.BytesIO(workbook([["Notes"]], rows)))
    book.worksheets[-1]["B5"].number_format = "00000"
    book.save(data := io.BytesIO())
    data.seek(0)
    assert people(data, "a.xlsx") == [
        (4, "2020-03-04", "9876543210", None),
        (5, "B", "00042", None),
    ]


@pytest.mark.parametrize(
    ("name", "data", "limits", "message"),
    [
        ("a.csv", "name,town\nAsha,Pune", {}, 'header row with "phone" and "name"'),
        ("a.csv", "", {}, "header row"),
        ("a.csv", "Your name,College name,phone\n", {}, '"Your name" and "College name"'),
        ("a.csv", "name,phone\nRené,1".encode("cp1252"), {}, "CSV UTF-8"),
        ("a.csv", "name,phone\na,1\nb,2", {"max_rows": 1}, "more than 1 rows"),
        ("a.csv", "name,phone\na,1\nb,2", {"max_bytes": 9}, "larger than"),
        ("a.xls", b"", {}, "Save it as xlsx"),
        ("a.xlsx", b"name,phone", {}, "not a readable xlsx"),
    ],
)
def test_an_unusable_file_is_refused_with_its_cause(name, data, limits, message):
    with pytest.raises(InputError, match=message):
        people(data, name, **limits)


def test_two_sheets_that_fit_are_not_guessed_between():
    with pytest.raises(InputError, match="several sheets"):
        people(workbook([["name", "phone"]], [["name", "phone"]]), "a.xlsx")


def test_a_workbook_bomb_is_refused_unopened(tmp_path, monkeypatch):
    monkeypatch.setattr("qc.files.xlsx.MAX_UNPACKED_BYTES", 10**6)
    bomb = zip_of(tmp_path / "a.xlsx", {"xl/sharedStrings.xml": bytes(2 * 10**6)})
    with pytest.raises(InputError, match="unpacks to more than 1 MB"):
        people(bomb.read_bytes(), "a.xlsx")
