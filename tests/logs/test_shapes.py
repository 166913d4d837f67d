"""Files with several responses on a row, or with one learner."""

import contextlib

import numpy as np
import pandas as pd
import pytest

import lkt_helpers as lkt


def rows(*lines, columns=("student", "item", "correct"), **options):
    log = lkt.read_log("\n".join(lines).encode(), quiet=True, **options)
    return [" ".join(map(str, row)) for row in log[list(columns)].values]


def test_a_matrix_has_a_student_on_each_row():
    assert rows("Q1,Q2", "1,0", ",1") == ["2 Q1 1", "2 Q2 0", "3 Q2 1"]


def test_row_names_are_the_students():
    book = pd.DataFrame({"V1": [1], "V2": [0]}, index=["Ann"])
    assert rows(book.to_csv()) == rows("ID,V1,V2", "Ann,1,0") == ["Ann V1 1", "Ann V2 0"]
    for index in (book.index, pd.CategoricalIndex(book.index)):
        assert lkt.read_log(book.set_axis(index), quiet=True)["student"].tolist() == ["Ann", "Ann"]
    assert lkt.read_log([b",V1,V2\n101,1,0"] * 2, quiet=True)["student"].nunique() == 1


@pytest.mark.parametrize("first", ["1,0,1", "1,1,1", "101,1,0", "101,1,0,NA", "Ann,1,0", "0,1"])
def test_a_matrix_without_a_header_loses_no_row(first):
    with pytest.raises(lkt.LKTError, match="no header"):
        rows(first, first, pass_mark=1)


@pytest.mark.parametrize(
    "file", [b"1\n7\n0", b"Q1,Q2\n1,0", b",V1,V2\n1,1,0"], ids=["three lines", "matrix", "from R"]
)
def test_numbered_students_of_two_files_stay_apart(file):
    assert lkt.read_log([file, file], quiet=True)["student"].nunique() == 2


def test_a_column_that_may_name_the_students_is_not_passed_over():
    lines = "Child,Date,Q1,Q2", "Ann,2024-03-13,1,0", "Ann,2024-03-20,1,1"
    with pytest.raises(lkt.LKTError, match="student='Child' or student='row number'"):
        rows(*lines)
    assert rows(*lines, student="row number", columns=["student"]) == ["2", "2", "3", "3"]
    options = {"student": "Child", "questions": pd.Index(["Q1", "Q2"])}
    assert rows(*lines, **options) == ["Ann Q1 1", "Ann Q2 0", "Ann Q1 1", "Ann Q2 1"]


def test_one_name_on_two_rows():
    lines = "Name,Q1,Q2", "Ann,1,0", "Ann,0,1"
    with pytest.raises(lkt.LKTError, match="may be two students"):
        rows(*lines, questions=["Q1", "Q2"])
    assert rows(*lines, student="row number") == ["2 Q1 1", "2 Q2 0", "3 Q1 0", "3 Q2 1"]


@pytest.mark.parametrize("other", ["Q3(a)", "Q1", "Q3 (2 marks)", "Bonus", "3.1"])
def test_no_question_is_left_out(other):
    with pytest.raises(lkt.LKTError, match=r"questions= those of \['Q1', 'Q2', '"):
        rows(f"Name,Q1,Q2,{other}", "Ann,1,0,1")


@pytest.mark.parametrize(
    "label", ["Max marks", "Points Possible", "Marks available", "Class average", "Total:", "Key"]
)
def test_rows_of_totals_are_no_students(label):
    book = f"No,Name,Q1,Q2\n,{label},1,1\n1,Max,1,0\n2,Bo,0,0\n,,,\n,,,"
    log = lkt.read_log(book.encode(), quiet=True)
    assert set(log["student"]) == {"Max", "Bo"} and label in repr(lkt.read_report(log))


def test_an_average_student_is_no_summary():
    assert rows("Level,Name,Q1,Q2", "Average,Bo,0,1") == ["Bo Q1 0", "Bo Q2 1"]


@pytest.mark.parametrize("header", ["12/03", "Quiz 3/14", "12 / 4", "Add 1/2", "What is 12 / 4"])
def test_a_date_or_a_fraction_in_a_header_is_not_the_full_marks(header):
    assert rows(f"Name,{header}", "Ann,1", questions=[header], pass_mark=1) == [f"Ann {header} 1"]


@pytest.mark.parametrize("header", ["Q1/4", "Q 1 / 4", "F 1 /4,00", "Essay/4"])
def test_full_marks_in_a_header(header):
    lines = f"Name;{header}", "Ann;4", "Bo;1", "Cy;-"
    assert rows(*lines, questions=[header], pass_mark=1, columns=["correct"]) == ["1", "0"]


def test_a_dash_may_be_wrong_or_absent():
    with pytest.raises(lkt.LKTError, match="outcomes={'-': "):
        rows("Name,Q1,Q2", "Ann,1,-")
    assert rows("Name,Q1,Q2", "Ann,1,-", outcomes={"-": 0}) == ["Ann Q1 1", "Ann Q2 0"]


@pytest.mark.parametrize(
    "book",
    [
        "Class,ID,Q1,Q2\n7A,1,1,0\n7B,1,0,1",
        ",,Q1,Q2\nAnn,Li,1,0\nAnn,Wu,0,1",
        ",Child,Q1,Q2\n7A,Ann,1,0\n,Cy,0,1",
        "Name,Date,Q1,Q2\nAnn,2024-03-13,1,0\nAnn,2024-03-13,0,1",
    ],
)
def test_two_rows_are_not_taken_for_one_student(book):
    with pytest.raises(lkt.LKTError, match="student='row number'"):
        rows(book, questions=["Q1", "Q2"])


def test_namesakes_in_two_classes_books():
    books = [f"Name,Class,Q1,Q2\nAnn,{group},1,0".encode() for group in ("7A", "7B")]
    with pytest.raises(lkt.LKTError, match="two classes"):
        lkt.read_log(books)


def test_a_books_topics_clocks_and_zones_are_read():
    header = "Name,Topic,Date Submitted,Time Submitted,Time Zone,Q1,Q2"
    found = rows(header, "Ann,add,2024-03-01,10:00,EST,1,0", columns=["kc", "time"])
    assert found == ["add 2024-03-01 15:00:00"] * 2


def test_attempts_go_by_their_times():
    header = "Surname,First name,Started on,Q. 1 /1.00,Q. 2 /1.00"
    lines = header, "Lee,Ann,20 March 2024 2:05 PM,1,1", "Lee,Ann,13 March 2024 2:05 PM,0,0"
    assert rows(*lines, columns=["correct"]) == ["0", "0", "1", "1"]
    assert rows(*lines[:2], columns=["time"]) == ["2024-03-20T14:05:00.000000000"] * 2


def test_a_spreadsheets_days_in_a_mark_book_are_asked_about():
    with pytest.raises(lkt.LKTError, match="time='Submitted'"):
        rows("Name,Submitted,Q1,Q2", "Ann,45364.5,1,0")


def test_two_quizzes_on_one_day():
    books = [f"Name,Date,Q1,Q2\nAnn,2024-03-13,1,{mark}".encode() for mark in (0, 1)]
    with pytest.raises(lkt.LKTError, match="Pass as_is=True"):
        lkt.read_log(books)
    assert lkt.read_log(books, as_is=True, quiet=True)["correct"].tolist() == [1, 0, 1, 1]


def test_a_year_above_the_header_is_a_title():
    assert rows("2024", "student,item,correct", "a,q,1") == ["a q 1"]


def test_moodle_grades():
    header = "Surname,First name,Grade/3.00,Q. 1 /2.00,Q. 2 /1.00"
    lines = header, "Lee,Ann,2.00,2.00,0.00", "Roy,Ann,-,-,-", "Overall average,,2.00,2.00,0.00"
    assert rows(*lines) == ["Ann Lee Q. 1 /2.00 1", "Ann Lee Q. 2 /1.00 0"]
    with pytest.raises(lkt.LKTError, match=r"'1\.00/2\.00'"):  # Half marks are not full marks.
        rows(header, "Lee,Ann,1.00,1.00,0.00")


def test_a_total_is_neither_an_outcome_nor_a_predictor():
    lines = "Name,Q1,Q2,Score", "Ann,1,0,1", "Bo,0,0,0"
    with pytest.raises(lkt.LKTError, match=r"questions=\['Q1', 'Q2'\].*correct='Score'"):
        rows(*lines)
    log = lkt.read_log("\n".join(lines).encode(), questions=["Q1", "q2"], quiet=True)
    assert log["correct"].tolist() == [1, 0, 0, 0] and "Score (after the response)" in log


@pytest.mark.parametrize("questions", ["Q1,Q2", "1,2", "Add,Carry"])
@pytest.mark.parametrize("last", ["\n\n", ",,,\n,,,", "Ann,1,1,1"])
def test_blank_rows_and_namesakes_do_not_make_a_total_the_outcome(questions, last):
    with pytest.raises(lkt.LKTError, match="may have a column per question"):
        rows(f"Name,{questions},Result", "Ann,1,0,1", "Bo,0,1,0", "Cy,1,1,1", last)


def test_flags_in_a_long_file_are_not_questions():
    lines = "student,correct,new,timed", "a,1,0,1", "a,0,1,1"
    assert rows(*lines, columns=["correct"]) == ["1", "0"]
    lines = "student,correct,item1,item2", "a,1,cat,dog", "a,0,cow,hen"
    assert rows(*lines, columns=["correct"]) == ["1", "0"]


def test_numbered_columns_of_a_long_file_are_not_questions():
    lines = "student,Richtig,v1,v2", "a,1,0,1", "a,0,1,1"
    with pytest.raises(lkt.LKTError, match="may have a column per question"):
        rows(*lines)
    assert rows(*lines, correct="Richtig", columns=["correct"]) == ["1", "0"]


CELLS = {
    "Surname": ["Lee", "Roy"],
    "ID": ["1", "2", "NA"],
    "Email": ["a@x", "b@x"],
    "Class": ["7A", "7B"],
    "Topic": ["4 9", "[4]", "add"],
    "Total": ["2", "0"],
    "Bonus": ["1", "0"],
    "order": ["1", "2"],
    "Date": ["2024-03-13", "2024-03-14"],
    "Time": ["9:05", "10:00"],
    "Submitted": ["3/13/24", "3/14/24"],
    "": ["1", "2", "x"],
}


def random_sheet(rng):
    """A mark book or a long table, with some other columns, of which some are blank."""
    marks = ["Q1", "Q2"] if rng.random() < 0.6 else ["Correct"]
    columns = {"Name": ["Ann", "Bo", "Cy", "Total"]} if rng.random() < 0.8 else {}
    columns |= {str(h): CELLS[h] for h in rng.choice(list(CELLS), rng.integers(5), replace=False)}
    columns |= {header: ["0", "1"] for header in marks}
    n = rng.integers(1, 5)
    table = pd.DataFrame({header: rng.choice(cells, n) for header, cells in columns.items()})
    return table.mask(rng.random(table.shape) < rng.choice([0, 0, 0.3, 1], len(columns)))


def test_random_sheets_are_read_or_refused_in_our_words():
    rng, read = np.random.default_rng(0), 0
    for _ in range(150):
        table = random_sheet(rng)
        with contextlib.suppress(lkt.LKTError):
            log = lkt.read_log(table.to_csv(index=False).encode(), quiet=True)
            report = lkt.read_report(log)
            assert report.rows_read - sum(report.dropped.values()) == len(log)
            read += 1
    assert read > 30


def test_three_lines_for_each_student():
    columns = "student", "kc", "correct"
    assert rows("2", "7,8,", "0,1,", "1", "8", "1", columns=columns) == ["1 7 0", "1 8 1", "2 8 1"]
    assert rows("2", "7\t8", "0.0\t1.0", columns=columns) == ["1 7 0", "1 8 1"]
    assert rows("2", " 7, 8", " 0, 1", columns=columns) == ["1 7 0", "1 8 1"]
    with pytest.raises(lkt.LKTError, match="Student 2"):
        rows("1", "7", "0", "2", "8,8")


def test_padded_sequences():
    lines = (
        "uid,questions,concepts,responses,is_repeat",
        'a,"1,1,2,-1","7,8,8_9,-1","0,0,1,-1","0,1,0,-1"',
    )
    assert rows(*lines, columns=["item", "kc", "correct"]) == ["1 7~~8 0", "2 8~~9 1"]


def test_one_learners_flashcards():
    options = {"student": False, "item": "card", "correct": "rating", "pass_mark": 2}
    assert rows("card,rating", "x,1", "x,3", **options) == ["learner x 0", "learner x 1"]


def test_a_row_per_skill_without_times():
    lines = "user,skill,item,correct", "a,x,q1,1", "a,y,q1,1", "a,x,q2,0", "a,y,q2,0"
    assert rows(*lines, columns=["kc", "correct"]) == ["x~~y 1", "x~~y 0"]
