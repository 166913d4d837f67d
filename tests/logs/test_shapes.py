"""Files with several responses on a row, or with one learner."""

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
    assert lkt.read_log(book, quiet=True)["student"].tolist() == ["Ann", "Ann"]


def test_a_matrix_without_a_header_loses_no_row():
    with pytest.raises(lkt.LKTError, match="no header"):
        rows("1,0,1", "0,0,1")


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


def test_numbered_columns_of_a_long_file_are_not_questions():
    lines = "student,Richtig,v1,v2", "a,1,0,1", "a,0,1,1"
    with pytest.raises(lkt.LKTError, match="may have a column per question"):
        rows(*lines)
    assert rows(*lines, correct="Richtig", columns=["correct"]) == ["1", "0"]


def test_three_lines_for_each_student():
    columns = "student", "kc", "correct"
    assert rows("2", "7,8,", "0,1,", "1", "8", "1", columns=columns) == ["1 7 0", "1 8 1", "2 8 1"]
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
