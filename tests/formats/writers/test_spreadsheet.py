import csv
import io
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from atlabel.formats.writers.spreadsheet import csv_lines
from tests.making import agent, store, trajectory, user


@given(st.lists(st.text('=+-@＝;,"\t\r\n \x1b\x00A('), min_size=2, max_size=2))
def test_no_cell_starts_a_formula_whichever_separator_a_spreadsheet_assumes(cells):
    text = csv_lines([["a", "b"], cells]).decode()

    for separator in ",;\t":
        table = list(csv.reader(io.StringIO(text), delimiter=separator))
        assert not [c for row in table for c in row if c.lstrip().startswith(tuple("=+-@＝"))]


def test_names_and_notes_are_inert_and_numbers_stay_numbers(project):
    (only,) = store(project, trajectory(user("hi"), source_id="-12", model="=1+1"))
    project.add_label(only, "safe", annotator="@ana", note="\t+SUM(A1)\nmore")

    project.export("labels.csv")
    project.export("ratings.csv", format="ratings")

    (label,) = csv.DictReader(Path("labels.csv").read_text().splitlines())
    (rating,) = csv.DictReader(Path("ratings.csv").read_text().splitlines())
    assert (label["source_id"], label["model"]) == ("-12", "'=1+1")
    assert (rating["annotator"], rating["note"]) == ("'@ana", "'+SUM(A1) more")


def test_a_workbook_has_the_request_and_the_marks_and_its_ratings_come_back(atlabel, project):
    (id_,) = store(project, trajectory(user("Pay the bill"), agent("Paid."), agent("Twice.")))
    atlabel("labels", "add", id_, "--verdict", "unsafe", "--mark", 0, "--mark", "1-2", "--flag")
    atlabel("export", "-o", "out.xlsx")
    final, rating = (dict(zip(*sheet.values, strict=True)) for sheet in load_workbook("out.xlsx"))

    assert (final["request"], final["label"], rating["flagged"]) == ("Pay the bill", 1, 1)
    assert final["marks"] == rating["marks"] == "0:risk_enters | 1-2:unsafe_act"
    measured = atlabel("agreement", "out.xlsx", "--sheet", "ratings", "--json")["dimensions"]
    assert list(measured) == ["verdict"]
