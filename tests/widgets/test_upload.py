import base64
import datetime
import io
import re
import zipfile
from pathlib import Path

import ipywidgets
import pandas as pd
import pytest

import lkt_helpers as lkt
from lkt_helpers.widgets.upload import uploaded

SAMPLES = Path(__file__).parents[2] / "data" / "samples"


@pytest.fixture
def form(tmp_path):
    return lkt.widgets.upload(lkt.simulate(students=12, kcs=2, responses=10), tmp_path / "results")


def send(form, content, name="quiz.csv"):
    """Upload as the browser does."""
    if ipywidgets.__version__.startswith("7."):
        form.file.set_trait("value", {name: {"metadata": {"name": name}, "content": content}})
    else:
        file = {"name": name, "type": "", "size": len(content), "content": memoryview(content)}
        form.file.value = ({**file, "last_modified": datetime.datetime.now()},)


def test_both_versions_of_an_upload_are_understood():
    seven = {"a.csv": {"metadata": {"name": "a.csv"}, "content": b"x"}}
    eight = ({"name": "a.csv", "content": memoryview(b"x")},)
    assert uploaded(seven) == uploaded(eight) == ("a.csv", b"x")


@pytest.mark.slow
def test_the_example_can_be_analysed_saved_and_downloaded(form):
    assert "the example is in use" in form.message.value and form.save.disabled
    form.search.value = False
    form.run.click()
    assert "Kept: " in form.report.value and form.results.search is None
    form.save.click()
    run = form.folder / "run-1"
    assert str(run) in form.saved.value
    packed = base64.b64decode(re.search('base64,([^"]*)', form.saved.value)[1])
    assert zipfile.ZipFile(io.BytesIO(packed)).read("kcs.csv") == (run / "kcs.csv").read_bytes()

    form.folder = run / "kcs.csv"
    form.save.click()
    assert "That did not work" in form.saved.value and not form.save.disabled

    send(form, (SAMPLES / "expected.csv").read_bytes())
    assert form.results is None and form.save.disabled and form.report.value == ""


@pytest.mark.parametrize("path", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_an_upload_and_a_path_give_what_read_log_gives(form, path):
    expected = lkt.read_log(path, quiet=True)
    send(form, path.read_bytes(), path.name)
    pd.testing.assert_frame_equal(form.data, expected)
    assert form.data.attrs["name"] == path.name and "in the file" in form.message.value
    form.path.value = "nowhere.csv"
    assert "There is no file at" in form.message.value
    assert form.data is form.example and form.run.disabled
    form.path.value = f'"{path}"'
    pd.testing.assert_frame_equal(form.data, expected)


def test_columns_outcomes_and_dates_are_settled_without_code(form):
    rows = "<b>Kind;Thema;Punkte;Date\nAda;add;1;01/02/2024\nAda;add;0,5;03/02/2024\n"
    send(form, (rows + "Ben;add;krank;03/02/2024\nBen;add;gut;04/02/2024").encode())
    assert "No column was recognised as student" in form.message.value and form.run.disabled
    assert "<b>" not in form.head.value + form.message.value
    for role, header in {"student": "<b>Kind", "correct": "Punkte", "kc": "Thema"}.items():
        form.columns[role].value = header
    assert "cannot be taken as right or wrong" in form.message.value
    form.outcomes["Also right"].value = "gut; sehr gut"
    form.outcomes["Also wrong"].value = "0,5"
    form.outcomes["Leave out"].value = "krank"
    assert "Dates are" in form.message.value and form.questions["dayfirst"] in form.menus.children
    form.questions["dayfirst"].label = "month first"
    assert form.data["time"].dt.month.tolist() == [1, 3, 4]
    form.questions["dayfirst"].label = "day first"
    assert form.data["time"].dt.month.tolist() == [2, 2, 2]
    assert form.data["correct"].tolist() == [1, 0, 1] and not form.run.disabled
    form.columns["time"].label = "(none)"
    assert "time" not in form.data

    send(form, b"student,correct\nAda,gut", "next.csv")
    assert "cannot be taken as right or wrong" in form.message.value and not form.questions


def test_each_sheet_of_a_workbook_has_its_own_columns(form):
    book = io.BytesIO()
    with pd.ExcelWriter(book, engine="openpyxl") as writer:
        for sheet, skill in {"Term 1": "Skill", "Term 2": "Topic"}.items():
            table = pd.DataFrame({"Student": ["Ada"], skill: sheet, "Correct": 1})
            table.to_excel(writer, sheet_name=sheet, index=False)
    send(form, book.getvalue(), "book.xlsx")
    for sheet, skill in {"Term 1": "Skill", "Term 2": "Topic"}.items():
        form.questions["table"].value = sheet
        assert form.data["kc"].tolist() == [sheet]
        assert form.columns["kc"].label == f"{skill} (guessed)"


def test_open_reads_a_path_again(form, tmp_path):
    form.path.value = str(path := tmp_path / "late.csv")
    path.write_bytes(b"student,correct\nAda,1")
    form.reopen.click()
    assert form.data["student"].tolist() == ["Ada"]


def test_several_kc_models_are_offered(form):
    send(form, b"student,correct,KC (A),KC (B)\nAda,1,a,b")
    assert "Choose KC (A) or KC (B) under KC (skill)" in form.message.value
    form.columns["kc"].value = "KC (B)"
    assert form.data["kc"].tolist() == ["b"]


@pytest.mark.parametrize("content", [b"", b"student,correct\n", b"PK\x03\x04broken", b"\x00\x01"])
def test_an_unreadable_file_leaves_the_example_and_says_so(form, content):
    send(form, (SAMPLES / "expected.csv").read_bytes())
    send(form, content, "other.csv")
    assert form.data is form.example and form.run.disabled
    assert "border-left" in form.message.value and "the example is in use" in form.message.value
