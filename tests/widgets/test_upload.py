import base64
import datetime
import html
import inspect
import io
import re
import zipfile
from pathlib import Path

import ipywidgets
import pandas as pd
import pytest

import lkt_helpers as lkt
from lkt_helpers.widgets.reading_words import LABELS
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


def choose(form, **values):
    """Set the controls with these labels, which must be in the form."""
    for label, value in values.items():
        shown = [*form.choices.in_view.children, *form.choices.folded.children]
        (control,) = [control for control in shown if control.description == label]
        control.value = value


def in_view(form):
    return {control.description for control in form.choices.in_view.children}


def said(form):
    text = html.unescape(re.sub("<style.*?</style>|<[^>]*>", " ", form.message.value, flags=re.S))
    assert not re.search(r"\w=|\['|q_matrix", text), "the form never speaks Python"
    return text


def analyse_and_save(form):
    form.search.value = False
    form.run.click()
    form.save.click()


@pytest.mark.slow
def test_the_example_can_be_analysed_saved_once_and_downloaded(form):
    assert "the example is in use" in said(form) and form.save.disabled
    results, form.folder = form.folder, Path(__file__)
    analyse_and_save(form)
    assert "Who needs help?" in form.report.value and form.results.search is None
    assert "That did not work" in form.saved.value and not form.save.disabled

    form.folder = results
    form.save.click()
    form.save.click()
    (run,) = results.iterdir()
    assert str(run) in form.saved.value and form.save.disabled
    packed = base64.b64decode(re.search('base64,([^"]*)', form.saved.value)[1])
    assert zipfile.ZipFile(io.BytesIO(packed)).read("kcs.csv") == (run / "kcs.csv").read_bytes()

    form.refused.value = "large.csv"
    assert "large.csv is too large to upload: the limit here is 10 MB" in said(form)
    assert form.results is None and form.run.disabled and form.report.value == ""


@pytest.mark.parametrize("path", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_an_upload_and_a_path_give_what_read_log_gives(form, path):
    expected = lkt.read_log(path, quiet=True)
    send(form, path.read_bytes(), path.name)
    pd.testing.assert_frame_equal(form.data, expected)
    assert f"In use: {path.name}, with 8 responses" in said(form)
    form.path.value = "nowhere.csv"
    assert "There is no file at" in said(form)
    assert form.data is form.example and form.run.disabled
    form.path.value = f'"{path}"'
    pd.testing.assert_frame_equal(form.data, expected)


def test_a_path_may_start_above_the_notebook_and_is_read_again(form, tmp_path, monkeypatch):
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    Path("late.csv").write_bytes(b"student,correct\nAda,1")
    form.path.value = "notebooks/late.csv"
    assert form.data["student"].tolist() == ["Ada"]
    Path("late.csv").write_bytes(b"student,correct\nBen,1")
    form.reopen.click()
    assert form.data["student"].tolist() == ["Ben"]
    (tmp_path / "late.csv").touch()
    form.path.value = "late.csv"
    assert "This may mean" in said(form) and form.run.disabled


def test_every_argument_of_read_log_has_a_control():
    arguments = set(inspect.signature(lkt.read_log).parameters)
    assert arguments - set(LABELS) == {"source", "quiet", "q_matrix"}  # the last is a box per item


def test_columns_outcomes_and_dates_are_settled_without_code(form):
    rows = "<b>Kind;Thema;Punkte;Date\nAda;add;1;01/02/2024\nAda;add;0,5;03/02/2024\n"
    send(form, (rows + "Ben;add;krank;03/02/2024\nBen;add;gut;04/02/2024").encode())
    assert "No column was recognised as student" in said(form) and form.run.disabled
    assert "<b>" not in form.choices.head.value + form.message.value
    choose(form, **{"Student": "<b>Kind", "Right or wrong": "Punkte", "Topic (KC)": "Thema"})
    assert "cannot be taken as right or wrong" in said(form)
    assert {"“gut” is", "“1” is", "Pass mark"} <= in_view(form)
    choose(form, **{"“gut” is": "right", "“0,5” is": "wrong", "“krank” is": "left out"})
    assert "See “Dates have”" in said(form) and "Dates have" in in_view(form)
    choose(form, **{"Dates have": "the month first"})
    assert form.data["time"].dt.month.tolist() == [1, 3, 4]
    choose(form, **{"Dates have": "the day first"})
    assert form.data["time"].dt.month.tolist() == [2, 2, 2]
    assert form.data["correct"].tolist() == [1, 0, 1] and not form.run.disabled
    choose(form, Time="(none)")
    assert "time" not in form.data

    send(form, b"student,correct\nAda,gut\nAda,<i>$x$", "next.csv")
    assert "“＜i>＄x＄” is" in in_view(form)
    assert "cannot be taken as right or wrong" in said(form) and not form.choices.chosen


QUESTIONS = {  # a file, the control that settles it, a setting, and a column of the result
    "pass mark": ("student,score\na,1\na,3", "Pass mark", "2,5", "correct", [0, 1]),
    "header": ("a,b,c\nname,x,y\nAda,1,0", "Header row", "row 2", None, None),
    "dates": (
        "student,correct,date\na,1,24-03-28\na,0,24-03-29",
        "Dates are spelt",
        "yy-mm-dd",
        "time",
        list(pd.to_datetime(["2024-03-28", "2024-03-29"])),
    ),
    "rows": ("Child,Q1,Q2\nAda,1,0", "Student", "(one on each row)", "student", ["2", "2"]),
    "KC models": ("student,correct,KC (A),KC (B)\na,1,a,b", "Topic (KC)", "KC (B)", "kc", ["b"]),
    "units": (
        "student,correct,duration\na,1,2000",
        "Durations are in",
        "milliseconds",
        "duration",
        [2],
    ),
    "samples": (
        "Sample Name,Anon Student Id,Outcome\nA,a,correct\nB,b,correct",
        "Sample",
        "B",
        "student",
        ["b"],
    ),
    "lists": (
        "student,correct,kc\na,1,x;y\na,1,x\na,0,y",
        "Split topics at",
        "semicolons",
        "kc",
        ["x~~y", "x", "y"],
    ),
}


@pytest.mark.parametrize("case", QUESTIONS)
def test_a_question_brings_its_control_into_view(form, case):
    content, label, setting, column, expected = QUESTIONS[case]
    send(form, content.encode())
    assert f"“{label}”" in said(form) and label in in_view(form) and form.run.disabled
    choose(form, **{label: setting})
    if case == "header":
        choose(form, **{"Question columns": ("x", "y")})
        column, expected = "item", ["x", "y"]
    assert form.data[column].tolist() == expected and "In use: quiz.csv" in said(form)


def test_each_sheet_of_a_workbook_has_its_own_columns_and_all_can_be_read(form):
    book = io.BytesIO()
    with pd.ExcelWriter(book, engine="openpyxl") as writer:
        for sheet, skill in {"Term 1": "Skill", "Term 2": "Topic"}.items():
            table = pd.DataFrame({"Student": ["Ada"], skill: sheet, "Correct": 1})
            table.to_excel(writer, sheet_name=sheet, index=False)
    send(form, book.getvalue(), "book.xlsx")
    for sheet, skill in {"Term 1": "Skill", "Term 2": "Topic"}.items():
        choose(form, **{"Sheet or file": sheet})
        assert form.data["kc"].tolist() == [sheet]
        assert form.choices.controls["kc"].label == f"{skill} (guessed)"
    choose(form, **{"Sheet or file": "(all of them)"})
    assert form.data["kc"].tolist() == ["Term 1", "Term 2"]


@pytest.mark.slow
def test_next_term_goes_on_from_a_saved_run_with_its_choices(form):
    send(form, b"Kind,a,b\nAda,gut,0\nBen,0,", "autumn.csv")
    choose(form, **{"Student": "Kind", "Question columns": ("a", "b"), "“gut” is": "right"})
    choose(form, **{"A blank is": "wrong", "Topic of a": "add"})
    assert form.data["kc"].tolist() == ["add", "b"] * 2
    analyse_and_save(form)

    form = lkt.widgets.upload(form.example, form.folder)
    send(form, b"student,kc,correct\nAda,add,1", "other.csv")
    assert "1 of these students are also in run-1" in said(form)
    send(form, b"Kind,a,b\nAda,gut,gut\nCy,0,gut", "spring.csv")
    form.earlier.label = "run-1: autumn.csv"
    assert "See “This file holds”" in said(form) and form.run.disabled
    assert form.repeats in form.going_on.children
    expected = {"new answers": (8, 2), "new questions": (8, 4), "included": (6, 2)}
    for form.repeats.value, sizes in expected.items():
        assert (len(form.data), form.data["item"].nunique()) == sizes
    assert "Students found there: 1. New: 1" in said(form)
    assert set(form.data["kc"]) == {"add", "b"}
    assert form.data.attrs["name"] == "autumn.csv + spring.csv"

    send(form, b"Kind,a,b,c\nAda,gut,gut,0", "summer.csv")
    assert "question columns must be chosen again" in said(form) and form.run.disabled


@pytest.mark.parametrize("content", [b"", b"student,correct\n", b"PK\x03\x04broken", b"\x00\x01"])
def test_an_unreadable_file_leaves_the_example_and_says_so(form, content):
    send(form, (SAMPLES / "expected.csv").read_bytes())
    send(form, content, "other.csv")
    assert form.data is form.example and form.run.disabled
    assert "border-left" in form.message.value and "other.csv has not been read" in said(form)
