import io

import openpyxl
import pytest

from referee import RefereeError
from referee._league.intake.roster import read_roster


@pytest.fixture
def roster(here):
    def roster(text):
        (here / "roster.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return read_roster(here / "roster.csv")

    return roster


@pytest.mark.parametrize(
    "text",
    [
        "id,name,alias\n007,Student Één,Ace\n",
        "\ufeffAlias;Full name;Student ID\r\n Ace ;Student\xa0Één;007\r\n;;\r\n",
        "Class list,,\n\nSID\tFirst Name\tLast Name\tALIAS\n007\tStudent\tÉén\tAce",
        "id;name;alias\r\n007;Student Één;Ace\r\n".encode("cp1252"),
        "id\tname\talias\r\n007\tStudent Één\tAce\r\n".encode("utf-16"),
        "```csv\nid,name,alias\n007,Student Één,Ace\n```\n",
        "~~~\nid,name,alias\n---,---,---\n007,Student Één,Ace\n\u200b\n~~~\n\x1a",
        'sep=,\n"id", "name", "alias",\n"007", "Student Één", "Ace",\n',
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(roster, text):
    assert [(p.id, p.name, p.alias) for p in roster(text).people] == [("007", "Student Één", "Ace")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,student01\n", "needs a row of headings"),
        (b"PK\x03\x04 cut short", "cannot read the workbook"),
        ("id,name\n1,a\n1,b\n", ':3: the id "1" is on line 2'),
        ("id,alias\n1,Ace\n2,ace\n", ':3: the alias "ace"'),
        ("id,name\n1.23457E+11,a\n", "format the column as text"),
        ("id,name\n1,One, Student\n", "more cells than headings"),
        ('id,name\n1,"a\n2,b\n', "close its quote"),
    ],
)
def test_a_roster_that_cannot_be_trusted_is_refused_with_the_cause(roster, text, message):
    with pytest.raises(RefereeError, match=message):
        roster(text)


def test_an_id_saved_as_a_decimal_is_a_whole_number(roster):
    assert roster("id,name\n1001.0,a\n").people[0].id == "1001"


def test_a_workbook_is_read_from_the_sheet_that_has_the_headings(roster):
    book = openpyxl.Workbook()
    book.active.append(["Notes for the marker"])
    sheet = book.create_sheet()
    for row in (["Class list"], ["ID", "Name", "Team"], [20261234, "Student Één", 1], ["007", "B"]):
        sheet.append(row)
    book.save(saved := io.BytesIO())
    found = [(p.id, p.name, p.team) for p in roster(saved.getvalue()).people]
    assert found == [("20261234", "Student Één", "1"), ("007", "B", "")]


@pytest.mark.parametrize(
    ("participant", "yes", "date"),
    [
        ("Участник", "Да", "понедельник, 1 марта 2027, 09:15"),
        ("參與者", "是", "2027年 03月 1日(週一) 09:15"),
        ("משתתף:", "כן", "יום שני, 1 מרץ 2027, 9:15 AM"),
        ("المشاركين", "نعم", "الاثنين، 1 مارس 2027، 9:15 ص"),
        ("شاگرد شماره", "بله", "دوشنبه، ۱۰ اسفند ۱۴۰۵، ۹:۱۵ صبح"),  # noqa: RUF001
        ("प्रतिभागी", "हाँ", "सोमवार, 1 मार्च 2027, 9:15 AM"),
    ],
)
@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ("Student {n},20{n},Sent,10.00,10.00,{yes},{date},7,-,Good", (1, 4, 9, 10)),
        ("Student {n},Sent,,10.00,In marking,{yes},{date}", (1, 3, 7, 10)),
        ('Student {n},Sent,,"Fail\nPass",{yes},-,{date},', (1, 3, 7, None)),
        ("Sent,,10.00,{yes},{date},-,", (None, 2, 6, 10)),
    ],
)
def test_moodles_worksheet_is_known_by_its_shape_whatever_its_headings(
    roster, participant, yes, date, columns, expected
):
    rows = [f"{participant}{n}," + columns.format(n=n, yes=yes, date=f'"{date}"') for n in range(3)]
    found = roster("\n".join([",".join("ABCDEFGHIJK"[: columns.count(",") + 2]), *rows]))
    assert found.worksheet == (0, *expected)
    assert [dict(person.ids)["moodle"] for person in found.people] == ["0", "1", "2"]
