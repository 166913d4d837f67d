"""Upload a file, say which column is which, analyse it and save the results."""

import base64
import io
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import ipywidgets
import pandas as pd

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.read import preview_log, read_log
from lkt_helpers.logs.read.headers import ChoiceNeeded
from lkt_helpers.logs.read.report import read_report
from lkt_helpers.markup import render
from lkt_helpers.reports import Results, analyse
from lkt_helpers.reports.analysis import noting
from lkt_helpers.reports.page import Note, Piece, styled

ROLES = {
    "student": "Student",
    "correct": "Correct",
    "kc": "KC (skill)",
    "item": "Item",
    "time": "Time",
    "duration": "Duration",
    "order": "Order",
}
OUTCOMES = {"Also right": 1, "Also wrong": 0, "Leave out": None}
CHOICES: dict[str, dict[Any, str]] = {
    "dayfirst": {True: "day first", False: "month first"},
    "time_unit": {"excel": "a spreadsheet's dates", "s": "seconds", "ms": "milliseconds"},
    "duration_unit": {"s": "seconds", "ms": "milliseconds"},
    "newest_first": {True: "newest first", False: "oldest first"},
    "kc_separator": {False: "nothing: it is one KC"},
}
QUESTIONS = {
    "dayfirst": "Dates are",
    "time_unit": "Times are",
    "duration_unit": "Durations in",
    "newest_first": "Ties run",
    "kc_separator": "Split KCs at",
}
LARGEST_LINK = 5_000_000  # bytes; a widget's message must stay under Jupyter's limit
WRAP = {"flex_flow": "row wrap"}


def upload(example: pd.DataFrame, folder: str | Path = "results") -> "Uploader":
    """A form that takes a file through `read_log`, ``reports.analyse`` and ``save``.

    Its ``data`` is the log as last read, or ``example`` while no file has been read. Its
    ``results`` are those of the last analysis of that log, and are saved inside ``folder``.
    """
    return Uploader(example, folder)


def uploaded(value: Any) -> tuple[str, bytes]:
    """The name and bytes in a FileUpload: a dict by name in ipywidgets 7, a tuple in 8."""
    if isinstance(value, Mapping):
        value = [{"name": name, **file} for name, file in value.items()]
    return value[-1]["name"], bytes(value[-1]["content"])


class Uploader(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(self, example: pd.DataFrame, folder: str | Path) -> None:
        self.example, self.data, self.folder = example, example, folder
        self.results: Results | None = None
        self.source: str | bytes | None = None
        self.name = ""
        self.columns: dict[str, Any] = {}  # a menu for each column of a log
        self.questions: dict[str, Any] = {}  # a menu for each thing that the reader had to ask

        self.file = ipywidgets.FileUpload(description="Upload", button_style="primary")
        self.path = _text("or a path", "for a file over 10 MB", "420px")
        self.reopen = ipywidgets.Button(description="Open", layout={"width": "80px"})
        self.outcomes = {label: _text(label, "values, with ; between") for label in OUTCOMES}
        self.search = ipywidgets.Checkbox(True, description="Include a search", indent=False)
        self.run = ipywidgets.Button(description="Analyse", button_style="primary")
        self.save = ipywidgets.Button(description="Save", disabled=True)
        self.head = ipywidgets.HTML(layout={"overflow": "auto"})
        self.message = ipywidgets.HTML(styled([self._in_use()]))
        self.saved, self.report = ipywidgets.HTML(), ipywidgets.HTML()
        self.menus, self.progress = ipywidgets.Box(layout=WRAP), ipywidgets.Output()
        top = ipywidgets.Box([self.file, self.path, self.reopen], layout=WRAP)
        buttons = ipywidgets.Box([self.run, self.save, self.search], layout=WRAP)
        results = [self.progress, self.saved, self.report]
        super().__init__([top, self.head, self.menus, self.message, buttons, *results])

        self.on_choice = self._handler(self._read, self.message)
        self.file.observe(self._handler(self._open_upload, self.message), "value")
        self.path.observe(self._handler(self._open_path, self.message), "value")
        self.reopen.on_click(self._handler(self._open_path, self.message))
        for box in self.outcomes.values():
            box.observe(self.on_choice, "value")
        self.run.on_click(self._handler(self._analyse, self.report))
        self.save.on_click(self._handler(self._save, self.saved))

    def _handler(self, step: Callable[[], str], where: Any) -> Callable[[object], None]:
        """Jupyter hides what a handler raises, so a problem is shown in the step's place."""

        def handle(_: object) -> None:
            self.progress.clear_output()
            where.value, self.run.disabled, self.save.disabled = "Working...", True, True
            with self.progress:  # it shows progress bars, and the traceback of a real fault
                try:
                    where.value = step()
                except Exception as error:
                    where.value = styled([Note(f"That did not work. {error}")])
                    if not isinstance(error, LKTError | OSError):
                        raise
                finally:
                    self.run.disabled = self.source is not None and self.data is self.example
                    self.save.disabled = self.results is None

        return handle

    def _in_use(self) -> str:
        name = self.example.attrs.get("name", "a log")
        return f"No file has been read, so the example is in use: {name}."

    def _open_upload(self) -> str:
        return self._open(*uploaded(self.file.value)) if self.file.value else self._read()

    def _open_path(self) -> str:
        path = self.path.value.strip().strip("\"'")  # Windows copies a path with its quotes
        return self._open(Path(path).name, path) if path else self._read()

    def _open(self, name: str, source: str | bytes) -> str:
        """Start afresh: what was chosen for one file must not be applied to the next."""
        self.source, self.columns, self.questions, self.head.value = None, {}, {}, ""
        for box in self.outcomes.values():
            box.value = ""
        self.name, self.source = name, source
        return self._read()

    def _read(self) -> str:
        self.data, self.results = self.example, None
        self.report.value = self.saved.value = ""
        pieces: list[Piece] = []
        notes: list[str] = []
        with noting(notes):
            try:
                if self.source is not None:
                    self.data = self._as_chosen(self.source)
                    pieces.append(read_report(self.data))
            except ChoiceNeeded as question:
                notes.append(f"{question.cause} {self._ask(question)}")
            except OSError as error:
                notes.append(str(error))
        if self.data is self.example:
            hint = "Use the menus; for outcomes=, the boxes Also right, Also wrong and Leave out. "
            names_an_argument = self.columns and "=" in "".join(notes)
            pieces.append(hint + self._in_use() if names_an_argument else self._in_use())
        outcomes = self.outcomes.values() if self.columns else ()
        self.menus.children = [*self.questions.values(), *self.columns.values(), *outcomes]
        return styled([*map(Note, notes), *pieces])

    def _as_chosen(self, source: str | bytes) -> pd.DataFrame:
        chosen = {name: menu.value for name, menu in self.questions.items()}
        if not self.columns:
            preview = preview_log(source, table=chosen.get("table"))
            self.head.value = styled([preview.rows.head(3)])
            for role, label in ROLES.items():
                # A guess stays a guess, so that read_log still questions a doubtful one.
                guess = preview.guess.get(role)
                options: list[Any] = [(f"{guess} (guessed)" if guess else "(not found)", None)]
                if role not in ("student", "correct"):
                    options.append(("(none)", False))
                options += [(column, column) for column in preview.columns]
                self.columns[role] = self._menu(label, options)
        chosen |= {role: menu.value for role, menu in self.columns.items()}
        outcomes = {
            value.strip(): OUTCOMES[label]
            for label, box in self.outcomes.items()
            for value in box.value.split(";")
            if value.strip()
        }
        log = read_log(source, **chosen, outcomes=outcomes, quiet=True)
        log.attrs["name"] = self.name
        return log

    def _ask(self, question: ChoiceNeeded) -> str:
        name = question.argument
        if name in ROLES:
            choices = [choice or "(none)" for choice in question.choices]
            return f"Choose {' or '.join(map(str, choices))} under {ROLES[name]}."
        label = QUESTIONS.get(name, name.capitalize())
        if name not in self.questions:
            options = [(CHOICES.get(name, {}).get(c, str(c)), c) for c in question.choices]
            self.questions[name] = self._menu(label, [("(choose)", None), *options])
        return f'Choose under "{label}".'

    def _menu(self, label: str, options: list[Any]) -> Any:
        menu = ipywidgets.Dropdown(options=options, index=0, description=label)
        if label == "Table":  # another table has other columns
            menu.observe(self._forget_table, "index")
        menu.observe(self.on_choice, "index")
        return menu

    def _forget_table(self, _: object) -> None:
        self.columns, self.questions = {}, {"table": self.questions["table"]}

    def _analyse(self) -> str:
        self.results, self.saved.value = None, ""
        self.results = analyse(self.data, self.search.value)
        return self.results._repr_html_()

    def _save(self) -> str:
        assert self.results
        run, packed = self.results.save(self.folder), io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in run.iterdir():
                archive.write(file, file.name)
        told = styled([f"Saved in {run.absolute()}, on the computer that runs this notebook."])
        if packed.tell() > LARGEST_LINK:
            return told + styled(["To copy the files, use the file browser on the left."])
        return told + render("zip_link", base64.b64encode(packed.getvalue()).decode(), run.name)

    def __repr__(self) -> str:
        return "(A form for your file. Run this cell in Jupyter to use it.)"


def _text(label: str, hint: str, width: str = "300px") -> Any:
    return ipywidgets.Text(
        description=label, placeholder=hint, continuous_update=False, layout={"width": width}
    )
