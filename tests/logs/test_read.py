"""read_log on whole files: each shape, each format, and the report."""

import gzip
import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import pytest

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.read import preview_log, read_log, sources
from lkt_helpers.logs.read.headers import ChoiceNeeded
from lkt_helpers.logs.read.report import read_report
from lkt_helpers.logs.simulate import simulate

SAMPLES = Path(__file__).parents[2] / "data" / "samples"
CLEAN = (SAMPLES / "expected.csv").read_text(encoding="utf-8")
EXPECTED = pd.read_csv(io.StringIO(CLEAN), keep_default_na=False, parse_dates=["time"])
NAMES = [
    "007",
    "7",
    "NA",
    "Zoë",
    "a,b",
    "c;d",
    'the "one"',
    "=1+1",
    "$x_1$",
    "(.*)",
    "分数",
    "1.10",
]


def assert_same_rows(log, expected=EXPECTED):
    """The same responses for each student, in the same order."""
    rows = [t[list(expected)].sort_values("student", kind="stable") for t in (log, expected)]
    assert rows[0].values.tolist() == rows[1].values.tolist()
    assert log["order"].is_unique and log.index.equals(pd.RangeIndex(len(log)))
    assert log["student"].dtype == pd.Series(["text"]).dtype and log["correct"].dtype == "int64"
    report = read_report(log)
    assert report.rows_read - sum(report.dropped.values()) == report.rows_kept == len(log)


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return buffer.getvalue()


def workbook(**sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="openpyxl") as writer:
        for name, table in sheets.items():
            table.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
    return buffer.getvalue()


@pytest.mark.parametrize("path", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_each_sample_gives_the_expected_rows(path):
    log = read_log(path)
    assert_same_rows(log, EXPECTED.drop(columns="time") if "assist" in path.name else EXPECTED)
    assert set(read_report(log).columns) == set(preview_log(path).columns)


SAVED_AS = {
    "windows": lambda: CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac lines": lambda: CLEAN.replace("\n", "\r").encode(),
    "unicode text": lambda: CLEAN.replace(",", "\t").encode("utf-16"),
    "decomposed accent": lambda: CLEAN.replace("á", "a\u0301", 1).encode(),
    "spaces": lambda: CLEAN.replace(",", " , ").encode(),
    "titles and total": lambda: f'sep=,\n"Class 6b, term 1"\n\n{CLEAN}\nTotal,,,,4'.encode(),
    "header again": lambda: (CLEAN + CLEAN.splitlines()[0]).encode(),
    "trailing commas": lambda: CLEAN.replace("\n", ",,\n").encode(),
    "quoted tabs": lambda: EXPECTED.to_csv(sep="\t", quoting=1).encode(),
    "line breaks": lambda: EXPECTED.assign(**{"my\nnote": 'a\n"b"'}).to_csv().encode(),
    "zip": lambda: zipped(README_txt="Hello", TERMS_html="<p>", log_txt=CLEAN),
    "gzip": lambda: gzip.compress(CLEAN.encode()),
    "gzip twice": lambda: gzip.compress(gzip.compress(CLEAN.encode())),
    "zipped gzip": lambda: zipped(log_csv_gz=gzip.compress(CLEAN.encode())),
    "arrow": lambda: pyarrow.Table.from_pandas(EXPECTED),
    "quotes after spaces": lambda: CLEAN.replace(",p1,", ',  "p1",').encode(),
    "title on two lines": lambda: f'"Class 6b\nterm 1"\n{CLEAN}'.encode("utf-8-sig"),
    "workbook": lambda: workbook(notes=pd.DataFrame({"About": ["a quiz"]}), log=EXPECTED),
    "zipped workbook": lambda: zipped(log_xlsx=workbook(log=EXPECTED)),
    "parquet": lambda: EXPECTED.to_parquet(),
    "upload": lambda: memoryview(CLEAN.encode()),
    "open text": lambda: io.StringIO(CLEAN),
    "categories": lambda: EXPECTED.astype({"kc": "category", "correct": bool}),
    "index": lambda: EXPECTED.set_index("student"),
    "lists": lambda: EXPECTED.assign(kc=EXPECTED["kc"].str.split("~~")),
    "a log": lambda: read_log(CLEAN.encode()),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_the_way_of_saving_does_not_matter(way):
    assert_same_rows(read_log(SAVED_AS[way]()))


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", ",note\n", 1),
        CLEAN + " \nEnd",
        CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1),
    ],
)
def test_short_rows_are_filled_where_arrow_can(text, separator):
    content = text.replace(",", separator).encode()
    if int(pyarrow.__version__.split(".")[0]) >= 27:
        assert_same_rows(read_log(content))
    else:
        with pytest.raises(LKTError, match=r"Row #\d+: Expected"):
            read_log(content)


@pytest.mark.parametrize("rows", [1, 500])
def test_encodings(rows):
    western = ["Muñoz", "João", "Åsa", "O’Brien", "½"]
    for encoding, names in {"cp1252": western, "utf-8": [*western, "Иван", "田中", "π"]}.items():
        for name in names:
            text = "student,kc,correct\n" + "Bob,add,0\n" * rows + f"{name},add,1\n" * rows
            assert set(read_log(text.encode(encoding))["student"]) == {"Bob", name}


@pytest.mark.slow
@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda content: zipped(log_csv=content)])
def test_a_file_large_enough_for_threads_reads_the_same(pack):
    log = simulate(600)
    table = log.assign(note='é, "two"\nlines' + " ." * 500)
    content = f"A title\n{table.to_csv(index=False)}".encode("cp1252")
    assert len(content) > 2**25
    pd.testing.assert_frame_equal(read_log(pack(content), quiet=True), table)
    with pytest.raises(LKTError, match="Expected 8 columns, got 9: a,b,c"):
        read_log(pack(content + b"a,b,c,1,,,,,\n"))


def test_an_encoding_by_name():
    log = read_log("student,correct\nИван,1".encode("cp1251"), encoding="cp1251")
    assert log["student"].tolist() == ["Иван"]


def test_a_merged_cell_covers_its_rows(tmp_path):
    by_student = EXPECTED.sort_values("student", kind="stable").set_index(["student", "item"])
    by_student.to_excel(tmp_path / "merged.xlsx", merge_cells=True)
    assert_same_rows(read_log(tmp_path / "merged.xlsx"))


def test_broken_bytes_in_datashop_are_replaced_and_reported():
    content = (SAMPLES / "datashop_transactions.txt").read_text("utf-8").encode("cp1252")
    log = read_log(content)
    assert "\ufffdrea" in set(log["kc"]) and "Broken bytes in kc" in repr(read_report(log))
    assert_same_rows(read_log(content, encoding="cp1252"))


def test_datashop_saved_again_by_a_spreadsheet_keeps_its_accents():
    log = read_log("Anon Student Id,Outcome\nZoë,CORRECT\nZoé,CORRECT".encode("cp1252"))
    assert log["student"].tolist() == ["Zoë", "Zoé"]


def random_log(rng):
    n = rng.integers(1, 60)
    seconds = np.sort(rng.choice(10**6, n, replace=False))
    return pd.DataFrame({
        "student": rng.choice(NAMES, n),
        "item": rng.choice(NAMES, n),
        "kc": ["~~".join(sorted(set(rng.choice(NAMES, rng.integers(1, 4))))) for _ in range(n)],
        "correct": rng.integers(2, size=n),
        "time": pd.Timestamp("2024-03-13") + pd.to_timedelta(seconds, "s"),
    })  # fmt: skip


def tabs(columns):
    headers, cells = zip(*columns)
    return "\n".join("\t".join(map(str, row)) for row in [headers, *zip(*cells)]).encode()


def as_transactions(log):
    rows = pd.concat([log.assign(n=1), log.assign(n=2, correct=1)]).sort_values("student")
    kcs = rows["kc"].str.split("~~", expand=True).fillna("")
    return tabs([
        ("Anon Student Id", rows["student"]),
        ("Time", rows["time"].dt.strftime("%Y-%m-%d %H:%M:%S:000")),
        ("Problem Name", rows["item"]),
        ("Attempt At Step", rows["n"]),
        ("Outcome", rows["correct"].map({1: "OK", 0: "INITIAL_HINT"})),
        *[("KC (Default)", kcs[column]) for column in kcs],
    ])  # fmt: skip


def as_student_steps(log):
    return tabs([
        ("Anon Student Id", log["student"]),
        ("Problem Name", log["item"]),
        ("First Transaction Time", log["time"].dt.strftime("%m/%d/%y %H:%M:%S")),
        ("Corrects", [1] * len(log)),
        ("Correct First Attempt", log["correct"]),
        ("KC(SubSkills)", log["kc"]),
    ])  # fmt: skip


def as_assistments(log):
    rows = log.assign(order_id=log.index + 95, kc=log["kc"].str.split("~~")).explode("kc")
    names = {"student": "user_id", "item": "problem_id", "kc": "skill_name"}
    return (
        rows.drop(columns="time").rename(columns=names).sort_values("skill_name").to_csv().encode()
    )


def as_benchmark(log):
    epoch = (log["time"] - pd.Timestamp(0)) // pd.Timedelta("1ms")
    rows = log.assign(time=epoch).set_axis(
        ["user_id", "item_id", "skill_id", "correct", "timestamp"], axis=1
    )
    return rows.to_csv(sep="\t", index=False).encode()


def as_sheet(log):
    time, correct = log["time"].dt.strftime("%d.%m.%Y %H:%M:%S"), log["correct"] == 1
    rows = log.assign(time=time, correct=correct).rename(columns=str.title)
    return ("Quiz;;\n\n" + rows.to_csv(sep=";", index=False)).encode("utf-8-sig")


@pytest.mark.parametrize(
    "write", [as_transactions, as_student_steps, as_assistments, as_benchmark, as_sheet]
)
def test_random_logs_read_back_unchanged(write):
    for seed in range(10):
        log = random_log(np.random.default_rng(seed))
        expected = log.drop(columns="time") if write is as_assistments else log
        assert_same_rows(read_log(write(log), quiet=True), expected)


def test_damaged_files_raise_only_our_error():
    rng = np.random.default_rng(0)
    whole = [path.read_bytes() for path in sorted(SAMPLES.iterdir())]
    whole += [SAVED_AS[way]() for way in ("zip", "workbook", "parquet")]
    refused = 0
    for content in whole * 10:
        start = rng.integers(len(content))
        try:
            read_log(content[:start] + content[start + rng.integers(1, 80) :], quiet=True)
        except LKTError:
            refused += 1
    assert refused >= 30


@pytest.mark.parametrize(
    "content, message",
    [
        (b"", "empty"),
        (b"\n\n", "empty"),
        (b"student,kc,correct\n", "header but no rows"),
        (b"student,kc\na,b", "recognised as correct.*correct="),
        (b"who,kc,correct\na,b,1", "recognised as student.*'who'"),
        (b"student,kc,correct\na,,1", "No rows are left .1 dropped: no KC"),
        (b'student,correct,kc\na,1,"5 inches\nb,0,add\n', "Row 2 .* never closed"),
        (b'student\tkc\tcorrect\na\t"two\nlines"\t1\n', "Row #?2.* (line break|Expected)"),
        (b"student,kc,correct\na,b,1\na,b,c,1", "Row #3: Expected 3 columns, got 4"),
        (b"Title\nstudent,kc,correct\na,b,1,\na,b,c,1", "Row (4 has more cells|#2: Expected)"),
        (b'student,kc,correct\na,b,1\na,"5 inches,1', "Row #?3.* (never closed|Expected)"),
        (b'student,correct,kc\na,1,"5 inches\nb,0,add', "Row 2 .* never closed"),
        (b'student,correct,kc\ra,1,"5 inches\rb,0,add\r', "Row 2 .* never closed"),
        (b'student,kc,correct\na,"5 inches,1\nb,"6 inches,0\n', "Row 2 .* never closed"),
        (b'student, "a,b", correct\na, x, 1', "Row #1: Expected 3 columns"),
        (b"student,correct,correct\na,1,0", "correct='correct' or correct='correct.1'"),
        (zipped(README_txt="Hello"), "no table"),
        (zipped(log_csv=CLEAN)[:-30], "damaged"),
        ({"a set"}, "not set"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_say_what_is_wrong(content, message):
    with pytest.raises(LKTError, match=message):
        read_log(content)


@pytest.mark.parametrize(
    "content, choices",
    [
        (zipped(a_csv="student,correct\nx,1", b_csv=CLEAN), ["a.csv", "b.csv"]),
        (workbook(a=EXPECTED.head(1), b=EXPECTED), ["a", "b"]),
    ],
    ids=["zip", "workbook"],
)
def test_several_tables_are_listed(content, choices):
    with pytest.raises(ChoiceNeeded) as error:
        read_log(content)
    assert (error.value.argument, error.value.choices) == ("table", choices)
    assert_same_rows(read_log(content, table=choices[1]))


@pytest.mark.parametrize("pack", [str.encode, lambda text: zipped(log_csv=text)])
def test_the_size_limit(pack, monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 10_000)
    with pytest.raises(LKTError, match="limit"):
        read_log(pack(CLEAN * 100))


def test_a_dataframe_is_not_changed():
    frame = EXPECTED.assign(note="x")
    log = read_log(frame)
    log.loc[0, ["note", "correct", "time"]] = ["y", 0, pd.Timestamp("2020-01-01")]
    assert frame.equals(EXPECTED.assign(note="x")) and frame.attrs == {}


def test_preview_works_where_reading_needs_help():
    content = b"Klasse 6b\nKind;Thema;Richtig\nAda;add;1\n"
    preview = preview_log(content)
    assert (preview.columns, preview.guess) == (["Kind", "Thema", "Richtig"], {})
    assert preview.rows.values.tolist() == [["Ada", "add", "1"]]
    assert len(read_log(content, student="Kind", kc="thema", correct="Richtig")) == 1


def test_the_report(capsys):
    read_log(SAMPLES / "datashop_transactions.txt", quiet=True)
    assert capsys.readouterr().out == ""
    report = read_report(read_log(SAMPLES / "datashop_transactions.txt").query("correct == 1"))
    assert capsys.readouterr().out == f"{report}\n"
    assert list(report.dropped.values()) == [4, 1, 1]
    assert report.columns["Outcome"] == "read as correct"
    assert "from 2024-03-13 09:00 to 2024-03-14 10:05" in report.summary
    with pytest.raises(LKTError, match="no report"):
        read_report(EXPECTED)


def test_headers_stay_text_in_html():
    page = read_report(read_log(b"student,correct,<script>\na,1,x"))._repr_html_()
    assert "<script>" not in page and "&lt;script&gt;" in page


@pytest.mark.parametrize(
    "rows, note",
    [
        ("a,x,1,0\na,x,0,5", "only one student"),
        ("a,x,1,1\nb,x,1,5", "Every outcome is the same"),
        ("a,x,1,0\nb,x,0,0\nb,x,0,9", "Every student starts at time 0"),
        ("a,x,1,0\nb,x,0,0", "no times"),
        ("a,x,1,5\na,x,0,5", "50.0% of the rows have the same time"),
        ("a,Add,1,5\na,add,0,6", "another spelling"),
    ],
)
def test_the_report_notes_limits(rows, note):
    assert note in repr(read_report(read_log(f"student,kc,correct,time\n{rows}".encode())))
