"""A control for everything that `read_log` can be told about one file."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets
import pandas as pd

from lkt_helpers.errors import LKTError, warn
from lkt_helpers.logs.read import Preview, preview_log, read_log
from lkt_helpers.logs.read.headers import ChoiceNeeded
from lkt_helpers.logs.read.mark_books import ROW_NUMBER
from lkt_helpers.logs.read.report import read_report
from lkt_helpers.logs.read.values import UnknownOutcomes
from lkt_helpers.reports.page import styled
from lkt_helpers.reports.runs import saved_choices
from lkt_helpers.widgets import reading_words as words
from lkt_helpers.widgets.reading_words import LABELS, MEANINGS, MENUS, ROLES

MOST_QUESTIONS = 60  # to offer a box for the topic of each
MARK, TOPIC = "mark ", "topic of "  # these begin the keys of the controls for a value or an item
NO_MARKUP = str.maketrans("<&$\\", "＜＆＄＼")  # a label may be taken for HTML or mathematics
WRAP = {"flex_flow": "row wrap"}
LOOK = {"style": {"description_width": "125px"}, "layout": {"width": "310px"}}


class Choices(ipywidgets.VBox):  # type: ignore[misc]
    """``chosen`` holds what the user has set, by the key of its control. It can be saved."""

    def __init__(
        self,
        source: str | bytes,
        run: Path | None,
        own: dict[str, Any],
        changed: Callable[[], None],
    ) -> None:
        """Begin with the choices saved in a run, and over them the user's own."""
        self.source, self.changed = source, changed
        earlier = saved_choices(run) if run else {}
        self.earlier_columns: list[str] | None = (
            None if "questions" in own else earlier.get("columns")
        )
        self.chosen: dict[str, Any] = earlier.get("chosen", {}) | own
        self.controls: dict[str, Any] = {}
        self.asked: set[str] = set()  # these controls are in plain view
        self.previews: dict[str, Preview] = {}
        self.head = ipywidgets.HTML(layout={"overflow": "auto"})
        self.in_view, self.folded = ipywidgets.Box(layout=WRAP), ipywidgets.Box(layout=WRAP)
        more = ipywidgets.Accordion([self.folded], selected_index=None)
        more.set_title(0, "More about this file")
        super().__init__([self.head, self.in_view, more])
        for key, options in MENUS.items():
            self._menu(key, LABELS[key], options)
        for key, hint in words.HINTS.items():
            self._box(key, LABELS[key], hint)

    def read(self) -> pd.DataFrame:
        """The file as chosen. If that fails, the controls that may help come into view."""
        try:
            return self._read()
        except LKTError as error:
            self.asked |= set(words.arguments_in(str(error)))
            if isinstance(error, UnknownOutcomes):
                self._offer_marks(error.meanings)
                raise LKTError(
                    "Some marks cannot be taken as right or wrong. Say what each means, give "
                    "scores a “Pass mark”, or choose another column under “Right or wrong”."
                ) from error
            if isinstance(error, ChoiceNeeded) and error.argument in ("table", "sample"):
                options: dict[str, Any] = {str(choice): choice for choice in error.choices}
                if error.argument == "table":
                    options["(all of them)"] = error.choices
                self._menu(error.argument, LABELS[error.argument], options, "(choose)")
            raise
        finally:
            self._lay_out()

    def _read(self) -> pd.DataFrame:
        preview = self._preview()
        self._offer_columns(preview)
        arguments = {key: value for key, value in self.chosen.items() if key in LABELS}
        arguments["outcomes"] = {mark: MEANINGS[word] for mark, word in self._each(MARK).items()}
        if "pass_mark" in arguments:
            arguments["pass_mark"] = words.pass_mark(arguments["pass_mark"])
        if "time_format" in arguments:
            arguments["time_format"] = words.date_format(arguments["time_format"])
        log = read_log(self.source, **arguments, quiet=True)
        self._offer_marks(read_report(log).outcomes)
        items = list(log["item"].dropna().unique()) if "item" in log and "kc" not in log else []
        self._forget_controls(TOPIC, items)
        if 0 < len(items) <= MOST_QUESTIONS:
            for item in items:
                self._box(TOPIC + item, f"Topic of {item}", "optional")
            if self._each(TOPIC).keys() & items:
                topics = {item: self.chosen.get(TOPIC + item, item) for item in items}
                log = read_log(self.source, **arguments, q_matrix=topics, quiet=True)
        # Next term's answers may be on another sheet, so that is asked again.
        lasting = {k: v for k, v in self.chosen.items() if k not in ("table", "sample")}
        log.attrs["choices"] = json.dumps({"columns": preview.columns, "chosen": lasting}, indent=1)
        return log

    def _preview(self) -> Preview:
        where = {key: self.chosen.get(key) for key in ("table", "encoding", "header_row")}
        if isinstance(where["table"], list):
            where["table"] = where["table"][0]
            warn("All sheets are read as one. Questions with the same name count as the same.")
        if repr(where) not in self.previews:
            self.previews[repr(where)] = preview_log(self.source, **where)
        preview = self.previews[repr(where)]
        self.head.value = styled([preview.rows.head(3)])
        return preview

    def _offer_columns(self, preview: Preview) -> None:
        columns = {column: column for column in preview.columns}
        for role, label in ROLES.items():
            # A guess stays a guess, so that read_log still questions a doubtful one.
            guess = f"{preview.guess[role]} (guessed)" if role in preview.guess else "(automatic)"
            options: dict[str, Any] = {} if role == "correct" else {"(none)": False}
            if role == "student":
                options["(one on each row)"] = ROW_NUMBER
            self._menu(role, label, options | columns, guess)
        if self.earlier_columns not in (None, preview.columns) and "questions" in self.chosen:
            del self.chosen["questions"]
            warn("The columns have changed, so the question columns must be chosen again.")
        self.earlier_columns = preview.columns
        if getattr(self.controls.get("questions"), "options", None) != tuple(columns):
            picked = self.chosen.get("questions", [])
            menu = ipywidgets.SelectMultiple(options=list(columns), value=picked, rows=7, **LOOK)
            self._add("questions", LABELS["questions"], menu, lambda: list(menu.value) or None)

    def _offer_marks(self, meanings: dict[str, int | None]) -> None:
        self._forget_controls(MARK, list(meanings))
        if "outcomes" not in self.controls:
            self.controls["outcomes"] = ipywidgets.Label(
                LABELS["outcomes"], layout={"width": "99%"}
            )
        for mark, meaning in meanings.items():
            read_as = [f"({word})" for word, number in MEANINGS.items() if number == meaning]
            first = "(automatic)" if MARK + mark in self.chosen else (*read_as, "(choose)")[0]
            label = f"“{mark}” is" if mark else "A blank is"
            self._menu(MARK + mark, label, {word: word for word in MEANINGS}, first)

    def _each(self, prefix: str) -> dict[str, Any]:
        return {k.removeprefix(prefix): v for k, v in self.chosen.items() if k.startswith(prefix)}

    def _forget_controls(self, prefix: str, but: list[str]) -> None:
        for key in list(self.controls):
            if key.startswith(prefix) and key.removeprefix(prefix) not in but:
                del self.controls[key]

    def _menu(
        self, key: str, label: str, options: dict[str, Any], first: str = "(automatic)"
    ) -> None:
        labels, values = (first, *options), [None, *options.values()]
        if getattr(self.controls.get(key), "options", None) == labels:
            return
        if self.chosen.get(key) not in values:
            warn(f"There is no {self.chosen.pop(key)!r} here, so “{label}” was set back.")
        menu = ipywidgets.Dropdown(options=labels, index=values.index(self.chosen.get(key)), **LOOK)
        self._add(key, label, menu, lambda: values[menu.index])

    def _box(self, key: str, label: str, hint: str) -> None:
        if key not in self.controls:
            text = self.chosen.get(key, "")
            box = ipywidgets.Text(text, placeholder=hint, continuous_update=False, **LOOK)
            self._add(key, label, box, lambda: box.value.strip() or None)

    def _add(self, key: str, label: str, control: Any, value: Callable[[], Any]) -> None:
        def choose(_: object) -> None:
            self.chosen[key] = value()
            if self.chosen[key] is None:
                del self.chosen[key]
            self.changed()

        control.description = label.translate(NO_MARKUP)
        control.observe(choose, "value")
        self.controls[key] = control

    def _lay_out(self) -> None:
        def is_in_view(key: str) -> bool:
            if key == "outcomes" or key.startswith(MARK):
                return "outcomes" in self.asked or bool(self._each(MARK))
            return key in {*ROLES, *self.asked, *self.chosen} or key.startswith(TOPIC)

        keys = [key for key in LABELS if key in self.controls]
        keys += sorted(key for key in self.controls if key.startswith(MARK))
        keys += [key for key in self.controls if key.startswith(TOPIC)]
        self.in_view.children = [self.controls[key] for key in keys if is_in_view(key)]
        self.folded.children = [self.controls[key] for key in keys if not is_in_view(key)]
