"""read_log's rules, one at a time."""

import numpy as np
import pandas as pd
import pytest

from lkt_helpers.errors import LKTError, LKTWarning
from lkt_helpers.logs.read import read_log
from lkt_helpers.logs.read.report import read_report
from lkt_helpers.logs.simulate import simulate
from lkt_helpers.rows.leaks import known_after_response


def read(*lines, **options):
    return read_log("\n".join(lines).encode(), quiet=True, **options)


def read_column(header, cells, **options):
    return read(f"student;correct;{header}", *(f"a;1;{cell}" for cell in cells), **options)


def test_outcomes():
    right, wrong = "1 1.0 1,00 TRUE yes Correct OK", "0 0.0 False no ERROR bug JIT hint HELP"
    cells = [*right.split(), *wrong.split(), "STUDY", "unknown", ""]
    log = read("student;correct", *(f"a;{cell}" for cell in cells))
    assert log["correct"].tolist() == [1] * 7 + [0] * 9
    assert read_report(log).dropped == {"dropped: not scored": 3}


def test_partial_credit_needs_a_decision():
    lines = "student,correct", "a,1", "a,0.50", "a,Skipped"
    with pytest.raises(LKTError, match=r"'0.50' \(row 3\), 'Skipped' \(row 4\).*outcomes="):
        read(*lines)
    assert read(*lines, outcomes={0.5: 0, "skipped": None})["correct"].tolist() == [1, 0]
    with pytest.raises(LKTError, match="1, 0 or None"):
        read(*lines, outcomes={0.5: 0.5})


def test_kc_models():
    lines = "Anon Student Id,Outcome,KC (new),KC (new_),KC (Single-KC)", "a,ok,x,z~~y~~z,one"
    with pytest.raises(LKTError, match=r"kc='KC \(new\)' or kc='KC \(new_\)'\.$"):
        read(*lines)
    with pytest.raises(LKTError, match="matches several"):
        read(*lines, kc="NEW")
    assert read(*lines, kc="KC (new_)")["kc"].tolist() == ["y~~z"]
    assert read(*lines, kc="new")[["kc", "KC (new_)"]].values.tolist() == [["x", "y~~z"]]


def test_headers_as_r_writes_them():
    header = "Anon.Student.Id,Outcome,KC..Default.,KC.Category..Default.,KC..Default..1,KC..Other."
    assert read(header, "a,ok,y,c,x,z")["kc"].tolist() == ["x~~y"]


def test_samples():
    lines = "Sample,Anon Student Id,Outcome", "All,a,ok", "All,b,ok", "Some,b,ok"
    with pytest.raises(LKTError, match="sample='All' or sample='Some'"):
        read(*lines)
    assert read(*lines, sample="Some")["student"].tolist() == ["b"]


@pytest.mark.parametrize(
    "q_matrix",
    [
        {1: ["y", "x"], "2": "y"},
        b"item,kc\n1,x\n1,y\n2,y",
        pd.DataFrame({"problem": [1, 2, 3], "y": [1, 1, 0], "x": [1, 0, 0]}),
        pd.DataFrame({"y": [1, 1], "x": [1, 0]}, index=["1", "2"]),
    ],
)
def test_q_matrix(q_matrix):
    log = read("student,item,correct", "a,1,1", "a,2,1", "a,3,0", q_matrix=q_matrix)
    assert log["kc"].tolist() == ["x~~y", "y"]
    assert read_report(log).dropped == {"dropped: no KC": 1}


def test_assistments_skills_and_durations():
    header = "order_id,user_id,correct,skill_name,skill_id,ms_first_response"
    log = read(header, "10,a,1,n,9_15,1500", "9,a,0,n,7,-3", "11,a,1,,NA,1", "9,a,0,n,8,-3")
    assert log["kc"].tolist() == ["7~~8", "15~~9"]
    np.testing.assert_equal(log["duration"].to_numpy(), [np.nan, 1.5])
    with pytest.raises(LKTError, match=r"Rows \[2, 3\] share order_ids but not outcomes"):
        read(header, "9,a,1,n,7,1", "9,a,0,n,8,1")


def test_a_response_on_a_row_per_skill_is_merged_but_repeats_and_steps_are_not():
    header = "user_id,item_id,timestamp,correct,skill_id"
    assert read(header, "a,p,5,1,x", "a,q,6,0,x", "a,p,5,1,y")["kc"].tolist() == ["x~~y", "x"]
    assert len(read(header, "a,p,5,1,x", "a,p,5,1,x")) == 2
    assert len(read(header, "a,p,5,1,x", "a,p,5,1,y", "b,p,7,1,x", "b,p,7,0,y")) == 4
    log = read(header, "a,p,0,1,x", "a,p,0,1,x")
    assert len(log) == 2 and "time" not in log


def test_a_student_step_file_that_lists_right_answers_first():
    header = "Anon Student Id,Problem Name,Step Name,First Transaction Time,First Attempt"
    rows = []
    for student in range(80):
        right, wrong = "ab" if student % 2 else "ba"
        start = f"s{student},p"
        rows += [f"{start},{right},1/2/24 9:00,correct", f"{start},{wrong},1/2/24 9:00,incorrect"]
    log = read(header, *rows)
    assert set(log.groupby("student")["step"].agg(tuple)) == {("p / a", "p / b")}
    assert log["time"][0].month == 1


def test_other_ties_keep_the_files_order():
    log = read("student,correct,timestamp", *(f"s{i},1,{2 - i % 2}" for i in range(40)))
    assert log["student"].tolist() == [f"s{i}" for i in [*range(1, 40, 2), *range(0, 40, 2)]]


@pytest.mark.parametrize(
    "cell, options",
    [
        ("2024-03-13T14:05:00Z", {}),
        ("2024-03-13 15:05:00+01:00", {}),
        ("2024/03/13 4:05:00 PM GMT+2", {}),
        ("2024-03-13 14:05:00:000", {"dayfirst": True}),
        ("3/13/24 2:05 PM", {}),
        ("13.03.2024, 14:05", {}),
        ("13-03-24 14:05", {"dayfirst": True}),
        ("Wed 3/13/2024 2:05 PM", {}),
        ("13/Mar/24 2:05 PM", {}),
        ("03/13/2024 - 2:05:00PM", {}),
        ("2024-03-13 14:05:00,000", {}),
        ("2024-03-13 2:05:00.000 PM", {}),
        ("13 March 2024 14:05", {}),
        ("Wed, Mar 13, 2024 2:05 pm", {}),
        ("Wednesday, 13 March 2024, 2:05 PM", {}),
        ("Wed Mar 13 2024 15:05:00 GMT+0100 (Central European Standard Time)", {}),
        ("13-Mar-24 14:05", {}),
        ("20240313140500", {}),
        ("1710338700", {}),
        ("1710338700000", {}),
        ("45364,5868055556", {"time_unit": "excel"}),
    ],
)
def test_spellings_of_a_time(cell, options):
    log = read_column("time", [cell, ""], **options)
    assert log["time"].tolist() == [pd.Timestamp("2024-03-13 14:05")]
    assert read_report(log).dropped == {"dropped: no time": 1}


def test_one_reading_of_day_and_month_for_the_whole_column():
    assert read_column("date", ["01/02/2024", "13/02/2024"])["time"].dt.month.tolist() == [2, 2]
    assert read_column("date", ["01/02/2024"], dayfirst=True)["time"][0].month == 2
    assert read_column("date", ["01/02/2024"], dayfirst=False)["time"][0].month == 1


def test_other_times():
    assert read_column("time", [1, 2.5])["time"].tolist() == [1, 2.5]
    assert read_column("time", [1, 2], time_unit="min")["time"].tolist() == [60, 120]
    apart = read_column("Date;Time", ["2024-03-13;14:05"])
    assert apart["time"].tolist() == [pd.Timestamp("2024-03-13 14:05")]
    assert "time" not in read_column("time", ["week 1"], time=False)


@pytest.mark.parametrize(
    "cells, message",
    [
        (["01/02/2024", "03/02/2024"], "dayfirst=True or dayfirst=False"),
        (["13/02/2024", "02/14/2024"], "'13/02/2024' .row 2.*one way"),
        (["2024-03-13", "soon"], "'soon' .row 3.*time=False"),
        (["2024-03-13", "today"], "'today'"),
        (["2024-03-13", "2024"], "'2024'"),
        (["March 2024"], "'March 2024'"),
        (["13/03/2024 14:05", "13/03/2024 2:05 PM"], "one way"),
        (["2024-02-30"], "'2024-02-30'"),
        (["March 13"], "'March 13'"),
        (["14:05", "14:06"], "without a date"),
        (["45364.5"], "time_unit='excel'"),
        ([12, 3, 40, 7, 9], "duration='time'"),
    ],
)
def test_doubtful_times_are_refused(cells, message):
    with pytest.raises(LKTError, match=message):
        read_column("time", cells)


@pytest.mark.parametrize(
    "cells", [["1.5", "1234"], ["1,5", "1234,000"], ["15E-1", "+1234."], ["0:00:01.5", "0:20:34"]]
)
def test_spellings_of_a_duration(cells):
    durations = read_column("duration", [*cells, "#DIV/0!"])["duration"]
    np.testing.assert_equal(durations.to_numpy(), [1.5, 1234, np.nan])


@pytest.mark.parametrize(
    "cells, message",
    [
        (["1,234"], "'1,234' .row 2.*decimal mark"),
        (["1.5", "1,234"], "'1,234' .row 3.*decimal mark"),
        (["1,5", "1.234"], "'1.234' .row 3.*decimal mark"),
        (["1,5", "1\xa0234"], "row 3.*not a number"),
        (["１．５"], "not a number"),
        (["about 3"], "not a number"),
        (["0:00:05", "12"], "'0:00:05' .row 2.*plain numbers"),
    ],
)
def test_doubtful_durations_are_refused(cells, message):
    with pytest.raises(LKTError, match=message):
        read_column("duration", cells)


@pytest.mark.parametrize(
    "cells, kept",
    [(["1", "2"], [1, 2]), (["1.5", "2"], [1.5, 2]), (["007", "7"], None), (["1.1", "1.10"], None)],
)
def test_other_columns_are_numbers_unless_that_spoils_them(cells, kept):
    assert read_column("unit", cells)["unit"].tolist() == (kept or cells)


@pytest.mark.parametrize(
    "name",
    [
        "Incorrects",
        "Hints",
        "Corrects",
        "Input",
        "Input.1",
        "Feedback Text",
        "Predicted Error Rate (Default)",
        "hint_count",
        "attempt_count",
        "duration",
        "Total Num Hints",
        "CF (Score)",
        "Student's answer",
    ],
)
def test_names_known_after_the_response(name):
    assert known_after_response(name)


@pytest.mark.parametrize("name", ["answer", "time", "unit", "KC (Feedback)", "Problem View"])
def test_names_known_before(name):
    assert not known_after_response(name)


def test_columns_that_give_the_answer_away_are_marked_whatever_their_name():
    log = simulate()
    noise = np.random.default_rng(0).integers(3, size=len(log))
    typed = (log["item"] + "!").where(log["correct"] == 1, noise.astype(str))
    file = log.assign(answer=typed, Eingabe=typed, Punkte=log["correct"] * 5, right=log["correct"])
    file = file.assign(room=noise, row=log.index, group=log["student"].str[-1], unit=log["kc"])
    names = read_log(file, correct="right").columns
    leaks = {name.split()[0] for name in names if known_after_response(name)}
    assert leaks == {"duration", "answer", "Eingabe", "Punkte", "correct"}
    with pytest.warns(LKTWarning, match="gives? the answer away"):
        read_log(file, kc="Punkte")


def test_answer_is_a_leak_unless_it_is_the_expected_one():
    header = "student,item,correct,answer"
    assert "answer" in read(header, "a,p,1,mean", "b,p,0,mean")
    assert "answer" not in read(header, "a,p,1,mean", "b,p,0,mode")
    assert "answer" not in read(header, "a,p,1,mean", "a,q,0,mode")


def test_real_components_are_not_taken_for_leaks(cloze):
    assert set(read_log(cloze).columns) == set(cloze.columns)


def test_a_column_with_one_of_the_logs_names_is_not_taken_for_it():
    log = read("student,correct,kc,unit,order", "a,1,x,u,2", "a,0,y,v,1", kc="unit", order=False)
    assert log.to_dict("list") == {
        "student": ["a", "a"],
        "kc": ["u", "v"],
        "correct": [1, 0],
        "order": [0, 1],
        "kc (file)": ["x", "y"],
        "order (file)": [2, 1],
    }


@pytest.mark.parametrize("header, seconds", [("Duration (min)", 120), ("durationMs", 0.002)])
def test_a_durations_unit_is_in_its_header(header, seconds):
    assert read_column(header, [2])["duration"].tolist() == [seconds]


def test_a_named_column_may_also_be_the_item_but_not_the_outcome():
    log = read(
        "student,Problem Name,Outcome,Score", "a,p,sums,1", kc="Problem Name", correct="Score"
    )
    assert log[["kc", "item"]].values.tolist() == [["p", "p"]]
    log = read(
        "student,Outcome,Score", "a,sums,0.7999999999999999", kc="Outcome", outcomes={0.8: 1}
    )
    assert log[["kc", "correct"]].values.tolist() == [["sums", 1]]


def test_a_dataframes_cells_can_be_anything():
    log = read_log(pd.DataFrame({"student": [7.0, "007"], "correct": [True, 0], 3: [{}, [1]]}))
    assert log[["student", "correct", "3"]].values.tolist() == [["7", 1, {}], ["007", 0, [1]]]
