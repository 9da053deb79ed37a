import pytest

from referee._league.intake.matcher import Matcher
from referee._league.intake.roster import read_roster
from referee._league.intake.sender import Author, Id

PLAIN = "id,name\n1,Ann One\n2,Ann One\n3,Bo Three\n4,Cy Four\n"
CANVAS = 'Student,ID,SIS User ID,SIS Login ID,Section\n"One, Ann",101,7,ann@example.com,A\n'
MOODLE = "Identifier,Full name\nParticipant 501,Ann One\nParticipant 502,Ann One\n"
GERMAN = "ID,Vollständiger Name\nTeilnehmer/in501,Ann One\nTeilnehmer/in502,Bo Two\n"
BRIGHTSPACE = "OrgDefinedId,Username,Last Name,First Name\n#007,#ann,One,Ann\n"


def author(name, **ids):
    return Author(name, tuple(Id.of(kind, value) for kind, value in ids.items()))


@pytest.mark.parametrize(
    ("roster", "authors", "expected"),
    [
        (PLAIN, [author("oneann", canvas="2")], ["2"]),
        (PLAIN, [author("threebo", canvas="1")], ["1 or 3"]),
        (PLAIN, [author("oneann", canvas="102")], ["1 or 2"]),
        # Nothing says that this `id` column is Canvas's, so the name must bear an id out.
        (PLAIN, [author("guest", canvas="4")], ["4?"]),
        (PLAIN, [author("fourcy", canvas="104"), author("guest", canvas="4")], ["4", "4?"]),
        (PLAIN, [author("threebo", canvas="103"), author("fourcyrus", canvas="4")], ["3", "4"]),
        (PLAIN, [author("threebo", canvas="103"), author("threebo", canvas="104")], ["3?", "3?"]),
        (CANVAS, [author("marriedann", canvas="101")], ["101"]),
        (CANVAS, [author("oneann", canvas="102")], ["101?"]),
        (CANVAS, [author("Bo Two", student="101"), author("guest", canvas="7")], ["", ""]),
        (
            CANVAS,
            [author("A. One", email="Ann@example.com"), author("", login="ann")],
            ["101", "101"],
        ),
        (
            MOODLE,
            [author("Ann One", moodle="502"), author("", moodle="501")],
            ["Participant 502", "Participant 501"],
        ),
        (MOODLE, [author("Team Red", moodle="501"), author("x", canvas="501")], ["", ""]),
        (GERMAN, [author("Teilnehmerin", moodle="502")], ["Teilnehmer/in502"]),
        (GERMAN, [author("Ann Married", moodle="501")], ["Teilnehmer/in501"]),
        (
            BRIGHTSPACE,
            [author("7", any="7"), author("hw-ann", any="hw-ann", github="ann")],
            ["#ann", "#ann"],
        ),
        (BRIGHTSPACE, [author("ann", house="ann")], [""]),
    ],
)
def test_ids_of_one_kind_match_and_a_name_only_when_nothing_else_could(
    write, roster, authors, expected
):
    matcher = Matcher(read_roster(write("roster.csv", roster)), [], [authors])
    found = []
    for match in map(matcher.__getitem__, authors):
        doubts = " or ".join(person.id for person in match.doubts) + "?" * (len(match.doubts) == 1)
        found.append(match.person.id if match.person else doubts)
    assert found == expected
