"""Files that could be taken two ways give the right rows, or a question."""

import numpy as np
import pandas as pd
import pyarrow
import pytest

import lkt_helpers as lkt
from lkt_helpers.logs.read import preview_log
from lkt_helpers.logs.read.headers import ChoiceNeeded


def read(*lines, **options):
    return lkt.read_log("\n".join(lines).encode(), quiet=True, **options)


def column(header, cells, **options):
    return read(f"student\tcorrect\t{header}", *(f"a\t1\t{cell}" for cell in cells), **options)


def outcomes(cells, **options):
    return read("student;result", *(f"a;{cell}" for cell in cells), **options)["correct"].tolist()


def asked(function, *arguments, **options):
    with pytest.raises(ChoiceNeeded) as question:
        function(*arguments, **options)
    return question.value.argument, question.value.choices


def test_outcomes_match_as_whole_values():
    assert outcomes(["Y", "N", "1.00 / 1", "0 / 2", "1E+00", "FREEBIE_JIT"]) == [1, 0] * 3
    with pytest.raises(lkt.LKTError, match=r"outcomes={'Correct \(no hints\)': \.\.\.}"):
        outcomes(["Correct (no hints)", "Incorrect"])
    assert outcomes(["OK", "odd", "", "study"], outcomes={...: 0}) == [1, 0]


def test_a_pass_mark():
    assert outcomes([1, 2, 3, -1, ""], pass_mark=2, outcomes={-1: None}) == [0, 1, 1]
    assert outcomes(["1/4", "2/4", "0,75"], pass_mark=0.5) == [0, 1, 1]
    with pytest.raises(lkt.LKTError, match="a share"):
        outcomes(["3/5"], pass_mark=3)


@pytest.mark.parametrize("cells", [[0, 41250, 77900], [0, 9e8, 1.2e9, 1.3e9, 2e9]])
def test_numbers_that_may_be_milliseconds(cells):
    assert asked(column, "timestamp", cells) == ("time_unit", ["ms", "s"])
    assert column("timestamp", cells, time_unit="ms")["time"].max() == cells[-1] / 1000
    assert column("t_ms", cells, time="t_ms")["time"].max() == cells[-1] / 1000


def test_durations_that_may_be_milliseconds():
    assert asked(column, "duration", [4200, 1900]) == ("duration_unit", ["ms", "s"])
    assert column("duration", [4200], duration_unit="ms")["duration"].tolist() == [4.2]


@pytest.mark.parametrize(
    "spelling",
    ["%a %d/%m/%Y", "%H:%M %d/%m/%Y", "%d %B %Y", "%Y%m%d%H%M", "%d/%m/%y", "%a %b %d %X UTC %Y"],
)
def test_one_spelling_serves_a_whole_column(spelling):
    days = pd.to_datetime(["2024-03-28", "2024-04-02", "2024-05-01"])
    assert column("date", days.strftime(spelling))["time"].tolist() == days.tolist()


def test_pm_is_never_passed_over():
    clocks = ["12:30 pm", "2:05 pm"]
    assert column("date", [f"28/03/2024 {x}" for x in clocks])["time"].dt.hour.tolist() == [12, 14]
    assert column("date", ["3/28/24 2:05\u202fPM"])["time"].dt.hour.tolist() == [14]
    with pytest.raises(lkt.LKTError, match="time_format="):
        column("date", [f"28 March, 2024 {x}" for x in clocks])


def test_two_digit_years_that_may_come_first():
    cells = ["24-03-28", "24-04-02"]
    with pytest.raises(lkt.LKTError, match="time_format="):
        column("date", cells)
    assert column("date", cells, time_format="%y-%m-%d")["time"].dt.day.tolist() == [28, 2]
    with pytest.raises(lkt.LKTError, match="'%Q' is not a spelling"):
        column("date", cells, time_format="%Q")


@pytest.mark.parametrize(
    "cells", [["24-03-28 09:00", "24-03-28 09:05"], ["24/02/15", "24/03/15"], ["Thu 24.03.28"]]
)
def test_one_day_of_the_month_does_not_show_where_the_year_is(cells):
    with pytest.raises(lkt.LKTError, match="time_format=") as error:
        column("date", cells)
    advised = str(error.value).split("time_format=")[1].split("'")[1]
    assert set(column("date", cells, time_format=advised)["time"].dt.year) == {2024}


def test_time_zones():
    cells = [
        "2024/03/09 12:00:05 PM EST",
        "2024/03/11 12:00:05 AM EDT",
        "2024/03/12 9:00:05 AM +0530",
    ]
    assert column("date", cells)["time"].dt.strftime("%H:%M").tolist() == [
        "17:00",
        "04:00",
        "03:30",
    ]
    zones = ["2024-07-01 09:00:00\tAmerica/Los_Angeles", "2024-07-01 11:00:00\tUS/Eastern"]
    assert column("Time\tTime Zone", zones)["time"].dt.hour.tolist() == [15, 16]
    with pytest.raises(lkt.LKTError, match="'Mars' is not known"):
        column("Time\tTime Zone", [*zones, "2024-07-01 11:00:00\tMars"])


@pytest.mark.parametrize("header", ["Submitted", "DateAnswered", "presentationStartTime"])
def test_times_are_found_by_their_values(header):
    rows = [f"a,{int(day == 15)},2010-01-01,2024-03-{day} 09:00" for day in (15, 14, 13)]
    assert read(f"student,correct,born,{header}", *rows)["correct"].tolist() == [0, 0, 1]
    assert asked(read, "student,correct,born,Due", *rows) == ("time", ["Due", False])


@pytest.mark.parametrize(
    "spelling",
    ["%m/%d/%y", "%d.%m.%y", "%d-%b-%y", "%d-%b-%Y", "%Y.%m.%d", "%Y%m%d", "%B %dth, %Y"],
)
def test_times_are_found_in_any_usual_spelling(spelling):
    days = pd.date_range("2024-03-13", periods=3)
    assert column("Submitted", days[::-1].strftime(spelling))["time"].tolist() == days.tolist()


@pytest.mark.parametrize(
    "header, cells",
    [
        ("presentationStartTime", [9000, 1000]),
        ("Submitted", [45366.5, 45365.5]),
        ("Submitted", ["", "2024-03-14"]),
        ("question_created_at", ["2024-03-15", "2024-03-14"]),
        ("Next review", ["2024-03-15", "2024-03-14"]),
        ("Submit by", ["2024-03-15", "2024-03-14"]),
    ],
)
def test_doubtful_times_are_neither_taken_nor_passed_over(header, cells):
    assert asked(column, header, cells) == ("time", [header, False])


def test_sums_and_counts_are_no_times():
    log = column("Text\tSubmitted", ["3 plus 12\t1", "10 times 12\t0"])
    assert "time" not in log and "time" not in column("submission_id", [1234567890, 1134567890])


def test_dates_in_other_types():
    table = pd.DataFrame({"student": "a", "correct": [1]})
    day = pd.Series(["2024-03-13"]).astype("date32[pyarrow]")
    assert lkt.read_log(table.assign(time=day), quiet=True)["time"][0] == pd.Timestamp("2024-03-13")
    with pytest.raises(lkt.LKTError, match="9999-12-31"):
        lkt.read_log(table.assign(time=np.array(["9999-12-31"], "datetime64[s]")))


def test_a_date_and_its_clock():
    cells = ["2024-03-14\t10:05", "2024-03-14\t9:00"]
    assert column("Date Answered\tTime Answered", cells)["time"].dt.hour.tolist() == [9, 10]
    assert column("Date\tTime", ["2024-03-14\t", "2024-03-13\t"])["time"].dt.day.tolist() == [
        13,
        14,
    ]
    assert asked(column, "Date\tTime", ["13.03.2024\t9.05"]) == ("time", ["Date", "Time"])


def test_words_that_no_spelling_expresses():
    cells = ["August 1st, 2024 9:05 a.m.", "August 22nd, 2024 2:05 p.m."]
    assert column("date", cells)["time"].dt.strftime("%d %H").tolist() == ["01 09", "22 14"]
    assert column("date", ["13 Sept 2024", "14 Oct 2024"])["time"].dt.month.tolist() == [9, 10]


def test_an_unknown_zone_is_not_said_to_be_converted():
    log = column("Time\tTime Zone", ["2024-07-01 09:00:00\tUNKNOWN"])
    assert log["time"][0].hour == 9 and "UTC" not in repr(lkt.read_report(log))


def test_an_order_that_starts_again():
    lines = "student,order,correct", "a,1,0", "a,2,0", "a,1,1", "a,2,1"
    assert asked(read, *lines) == ("order", [False, "order"])
    assert read(*lines, order=False)["correct"].tolist() == [0, 0, 1, 1]
    one_day = [f"{line},2024-03-01,q{number}" for number, line in enumerate(lines[1:])]
    assert asked(read, f"{lines[0]},date,item", *one_day) == ("order", [False, "order"])


def test_a_column_called_zero():
    table = pd.DataFrame([["a", 1], ["b", 0]])
    assert lkt.read_log(table, student=0, correct=1, quiet=True)["student"].tolist() == ["a", "b"]


def test_a_column_of_missing_dates_means_no_times():
    table = pd.DataFrame({"student": "a", "correct": [1, 0], "time": pd.NaT})
    assert list(lkt.read_log(table, quiet=True)) == ["student", "correct", "order"]


def test_ties_in_a_file_that_runs_backwards():
    lines = "student,correct,date", "a,1,2024-03-14", "a,1,2024-03-13", "a,0,2024-03-13"
    assert asked(read, *lines) == ("newest_first", [True, False])
    assert read(*lines, newest_first=True)["correct"].tolist() == [0, 1, 1]
    assert read(*lines, newest_first=False)["correct"].tolist() == [1, 0, 1]


def test_assistments_of_other_years():
    header = "studentId,skill,problemId,correct,attemptCount,original"
    log = read(header, "1,area,10,0,1,0", "1,area,10,1,2,1", "1,noskill,11,1,1,1")
    assert log["correct"].tolist() == [0] and "1 rows are scaffolding" in repr(lkt.read_report(log))
    assert len(read("user_id,problem_id,correct,attempt_count", "1,10,0,3")) == 1
    log = read("user_id,log_id,sequence_id,correct", "1,9,7,1", "1,8,6,0")
    assert log[["kc", "correct"]].values.tolist() == [["6", 0], ["7", 1]]


@pytest.mark.parametrize(
    "cells",
    [
        ["4 9", "9"],
        ["9;4", "9"],
        ["[4, 9]", "[9]"],
        ["['4', '9']", "['9']"],
        ["[4 9]", "[9]"],
        ["{4,9}", "{9}"],
        ["{'4', '9'}", "{'9'}"],
        ["(4, 9)", "(9,)"],
    ],
)
@pytest.mark.parametrize("odd", ["9", "-1", "none"])
def test_lists_of_tags(cells, odd):
    assert column("kc", [*cells, odd])["kc"].tolist() == ["4~~9", "9", odd]


def test_words_that_may_be_lists_of_tags():
    cells = ["add;carry", "add", "carry"]
    assert asked(column, "kc", cells) == ("kc_separator", [";", False])
    assert column("kc", cells, kc_separator=";")["kc"][0] == "add~~carry"
    assert column("kc", cells, kc_separator=False)["kc"][0] == "add;carry"
    assert column("kc", ["mean, median", "mode"])["kc"][0] == "mean, median"
    assert column("kc", ["[Unit] add [x]"])["kc"][0] == "[Unit] add [x]"


def test_a_list_of_kcs_needs_no_reader():
    table = pd.DataFrame({"student": "a", "kc": [["add", "carry"], ["add"]], "correct": [1, 0]})
    assert lkt.compute_features(table, "linesuc(kc)").iloc[:, 0].tolist() == [0, 1]


def test_a_flag_that_settles_the_outcome_one_way():
    log = lkt.simulate()
    coin = np.random.default_rng(0).random(len(log)) < 0.2
    log = lkt.read_log(log.assign(Tipp=coin & (log["correct"] == 0), coin=coin), quiet=True)
    assert {"Tipp (after the response)", "coin"} <= set(log)


def test_data_is_not_taken_for_a_header():
    rows = [f"{name},{topic},Correct" for name in ("Ada", "Bo") for topic in ("Area", "Time")]
    assert preview_log("\n".join(["Child,Strand,Mark", *rows]).encode()).columns[0] == "Child"
    with pytest.raises(lkt.LKTError, match="no header"):
        read("p1,area,1", "p1,area,0", student="p1", correct="1")


def test_students_who_share_a_name():
    log = read("Name,Surname,Correct", "Ann,Lee,1", "Ann,Roy,0")
    assert log["student"].tolist() == ["Ann Lee", "Ann Roy"]
    lines = "ID,Name,Correct", "1,Ann,1", "2,Ann,0", "1,Ann,1"
    assert asked(read, *lines) == ("student", ["ID", "Name"])


@pytest.mark.parametrize(
    "header", ["Student,Surname", "Student Name,Last Name", "First Name,Last Initial"]
)
def test_a_name_gains_its_surname_once(header):
    log = read(f"{header},Correct", "Ann,Lee,1", "Ann,Roy,0", "Ann Lee,Lee,1", "Bo,,1")
    assert log["student"].tolist() == ["Ann Lee", "Ann Roy", "Ann Lee", "Bo"]
    assert read(f"{header},Correct", "s1,Lee,1")["student"].tolist() == ["s1"]
    chosen = read(f"{header},Correct", "Ann,Lee,1", "Ann,,0", student=header.split(",")[0])
    assert chosen["student"].tolist() == ["Ann Lee", "Ann Lee"]


@pytest.mark.parametrize("header", ["ID", "Student Number", "Pupil ID", "Email"])
def test_namesakes_are_told_apart_in_one_file_or_two(header):
    first, second = ["1,Ann,1", "1,Ann,0", "NA,Bo,1", "NA,Cy,1"], ["2,Ann,0", "2,Ann,1"]
    start = f"{header},Student,Correct"
    assert asked(read, start, *first, *second) == ("student", [header, "Student"])
    files = ["\n".join([start, *lines]).encode() for lines in (first, second)]
    assert asked(lkt.read_log, files) == ("student", [header, "Student"])
    assert lkt.read_log(files[:1], quiet=True)["student"].nunique() == 3


def test_several_pairs_of_namesakes():
    lines = [f"{name}{number},{name},1" for name in ("Ann", "Bo") for number in (1, 1, 2, 2)]
    assert asked(read, "ID,Name,Correct", *lines) == ("student", ["ID", "Name"])


@pytest.mark.parametrize("header", ["id", "class"])
def test_a_questions_id_or_a_subject_makes_no_namesakes(header):
    lines = [f"{value},{name},1" for name in ("Ann", "Bo") for value in "xxyy"]
    assert read(f"{header},student,correct", *lines)["student"].nunique() == 2
    assert len(read("email,student,correct", "a@x,Ann,1", "A@x,Ann,0")) == 2


def test_one_name_in_two_classes():
    lines = "Name,Class,Correct", "Ann,7A,1", "Ann,7B,0"
    with pytest.raises(lkt.LKTError, match="'Ann' is in two classes"):
        read(*lines)
    assert lkt.read_log(read(*lines, student="Name"), quiet=True)["student"].nunique() == 1
    with pytest.raises(lkt.LKTError, match="'Ann' is in two classes"):
        lkt.read_log([f"{lines[0]}\n{line}".encode() for line in lines[1:]])


def test_long_ids_beside_a_blank_do_not_become_one_student():
    table = pyarrow.table({"user_id": [2**60 + 1, 2**60 + 2, None], "correct": [1, 0, 1]})
    assert lkt.read_log(table[:2], quiet=True)["student"].nunique() == 2
    with pytest.raises(lkt.LKTError, match="'user_id' are too long"):
        lkt.read_log(table)


@pytest.mark.parametrize("dtype", ["float32", "float64", "Float32", "int16", "category"])
def test_an_id_is_the_same_in_every_type_of_number(dtype):
    table = pd.DataFrame({"student": [101, 102], "kc": [1, 2]}, dtype=dtype).assign(correct=[1, 0])
    log = lkt.read_log([table, b"student,kc,correct\n101,1,0"], quiet=True)
    assert log[["student", "kc"]].values.tolist() == [["101", "1"], ["102", "2"], ["101", "1"]]
    assert lkt.fit(table, "kc").coef_by_level("intercept(kc)").index.tolist() == ["1", "2"]


def test_a_students_name_is_no_list():
    log = read("student,kc,correct", "a~~1,x~~y,1", "a~~2,x,0")
    assert "2 students, 2 KCs" in lkt.read_report(log).summary


def test_names_that_differ_in_case():
    lines = "student,kc,correct", "Ann,Add,1", "ann,carry~~add,0"
    assert "['Add', 'add']" in repr(lkt.read_report(read(*lines)))
    merged = read(*lines, ignore_case=True)
    assert merged[["student", "kc"]].values.tolist() == [["ann", "add"], ["ann", "add~~carry"]]


def test_names_that_differ_in_case_between_files():
    files = [b"student,correct\nAnn,1", b"student,correct\nann,0"]
    assert lkt.read_log(files, ignore_case=True, quiet=True)["student"].nunique() == 1


def test_of_many_kc_models_the_fullest_are_offered():
    header = "student,correct," + ",".join(f"KC (m{number})" for number in range(50))
    _, choices = asked(read, header, "a,1" + "," * 49 + ",x")
    assert len(choices) == 5 and choices[0] == "KC (m49)"


def test_a_tracker_is_the_same_for_lists_of_kcs():
    log = lkt.simulate(students=20, kcs_per_item=2)
    tables = [
        lkt.fit(rows, "kc + logsuc(kc)").tracker().mastery()
        for rows in (log, log.assign(kc=log["kc"].str.split("~~")))
    ]
    pd.testing.assert_frame_equal(*tables)
