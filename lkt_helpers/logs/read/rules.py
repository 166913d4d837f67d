"""The rules that turn a table into a log, one step at a time, each one reported."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.errors import LKTError, require_choice, warn
from lkt_helpers.logs.read import headers, multi_kc, values
from lkt_helpers.logs.read.headers import ChoiceNeeded
from lkt_helpers.logs.read.other_columns import other_columns
from lkt_helpers.logs.read.report import ReadReport
from lkt_helpers.logs.read.sources import Source, SourceTable
from lkt_helpers.rows import leaks
from lkt_helpers.rows.mending import MERGED, mend


class Reading:
    """A log in the making: the rows still in, and the columns read so far."""

    def __init__(
        self, table: SourceTable, given: Mapping[str, headers.Choice], kc_separator: headers.Choice
    ) -> None:
        self.table, self.given = table, given
        self.kc_separator = kc_separator
        self.headers = list(table.rows.columns)
        self.roles = headers.choose(self.headers, given)
        if not table.typed and re.fullmatch(r"(?i)[-\d.]+|true|false", self.roles["correct"]):
            raise LKTError(f"The file seems to have no header: it starts {self.headers}. Add one.")
        self.log = pd.DataFrame(index=table.rows.index)
        self.report = ReadReport(rows_read=len(table.rows), notes=table.notes)
        self.datashop = self.find("anonstudentid") is not None
        if self.datashop and kc_separator is None:
            self.kc_separator = False
        self.assistments = headers.loose(self.roles.get("order", "")) == "orderid"
        if table.rows.empty:
            raise LKTError("The file has a header but no rows. Export the responses again.")

    def find(self, usual: str) -> str | None:
        return headers.find(self.headers, usual)

    def cells(self, header: str) -> pd.Series[Any]:
        """A column of the file, for the rows still in."""
        return values.pick_rows(self.table.rows[header], self.log.index)

    def use(self, role: str, header: str | None = None) -> pd.Series[Any]:
        """The cells that a column of the log comes from."""
        header = header or self.roles[role]
        cells = self.cells(header)
        repeats = headers.with_repeats(self.headers, header)
        guessed = header == self.roles.get(role) and not self.given.get(role)
        if guessed and not all(cells.equals(self.cells(other)) for other in repeats[1:]):
            cause = f"Several columns are called {header!r}, and they differ."
            raise ChoiceNeeded(cause, role, repeats)
        self.report.columns.setdefault(header, f"read as {role}")
        return cells

    def drop(self, rows: pd.Series[bool], reason: str) -> None:
        if rows.any():
            self.report.dropped[reason] = int(rows.sum())
            self.log = self.log.loc[~rows].copy()
        if len(self.log) == 0:
            counts = "; ".join(f"{n:,} {why}" for why, n in self.report.dropped.items())
            raise LKTError(f"No rows are left ({counts}). Check the columns chosen: {self.roles}.")

    def read_students(self, sample: str | None) -> None:
        """Keep one sample's first attempts, where the student is known."""
        self.log["student"] = (
            values.names(self.use("student")) if "student" in self.roles else "learner"
        )
        if (nameless := self.log["student"] == "").any():
            blank = (self.table.rows.loc[nameless].apply(values.text) == "").all(axis=1)
            self.drop(blank.reindex(self.log.index, fill_value=False), "dropped: blank row")
        self.drop(self.log["student"] == "", "dropped: no student")
        outcome = self.roles["correct"]
        if (again := self.log["student"] == self.roles.get("student")).any():
            self.drop(
                again & (values.text(self.cells(outcome)) == outcome), "dropped: header again"
            )
        if surname := self._surname():
            self.log["student"] += " " + values.names(self.use("the surname", surname))
        self._require_one_id_each()
        header = self.find("samplename sample")
        if header and (self.datashop or sample is not None):
            samples = values.text(self.use("the sample", header))
            if sample is not None:
                require_choice("sample", sample, samples.unique())
                self.drop(samples != sample, "dropped: another sample")
            elif samples.nunique() > 1:
                cause = "The file has several samples, which may repeat the same responses."
                raise ChoiceNeeded(cause, "sample", samples.unique().tolist())
        elif sample is not None:
            raise LKTError("The file has no Sample or Sample Name column. Leave out sample=.")
        # ASSISTments 2017 numbers the attempts. In 2009, attempt_count is a total.
        in_2017 = {"attemptCount", "problemId"} <= set(self.headers)
        if header := self.find("attemptcount" if in_2017 else "attemptatstep"):
            attempt = values.require_numbers(self.use("the attempt", header))
            self.drop(attempt != 1, "dropped: not a first attempt")

    def _surname(self) -> str | None:
        is_first_name = headers.loose(self.roles.get("student", "")) in ("name", "firstname")
        return self.find(headers.SURNAME) if is_first_name and not self.given["student"] else None

    def _require_one_id_each(self) -> None:
        """Two students may share a name."""
        header = self.find(headers.ID)
        if header and self.given["student"] is None and "name" in self.roles["student"].lower():
            ids, students = values.names(self.cells(header)), self.log["student"]
            is_personal = not ids.is_unique and students.groupby(ids).nunique().max() == 1
            if is_personal and ids.nunique() > students.nunique():
                cause = f"Students with one name differ in {header!r}."
                raise ChoiceNeeded(cause, "student", [header, self.roles["student"]])

    def read_items_and_kcs(self, q_matrix: Source | Mapping[Any, Any] | None) -> None:
        if "item" in self.roles:
            self.log["item"] = values.names(self.use("item"))
            if header := self.find("stepname"):
                self.log["step"] = self.log["item"] + " / " + values.names(self.use("step", header))
        if q_matrix is not None:
            if "item" not in self.roles:
                raise LKTError("q_matrix= needs to know each row's item. Name it with item=.")
            self.log["kc"] = multi_kc.from_q_matrix(self.log["item"], q_matrix, self.kc_separator)
            self.report.notes.append("The KCs come from q_matrix.")
        elif "kc" in self.roles:
            self.log["kc"] = self._kc_model(self.roles["kc"], "read as kc")
            if self.assistments and headers.loose(self.roles["kc"]) == "skillid":
                self.log["kc"] = multi_kc.from_skill_ids(self.log["kc"])
        elif self.given["kc"] is None and (models := headers.likely_models(self.headers)):
            filled = {model: (values.text(self.cells(model)) != "").sum() for model in models}
            fullest = sorted(models, key=lambda model: -filled[model])[:5]
            cause = f"The file has {len(models)} KC models, of which these cover the most rows."
            raise ChoiceNeeded(cause, "kc", fullest)
        if "kc" in self.log:
            self.drop(self.log["kc"].isin(["", "noskill"]), "dropped: no KC")
        if "original" in self.headers and (n := (values.text(self.cells("original")) == "0").sum()):
            self.report.notes.append(f"{n:,} rows are scaffolding (original is 0), and were kept.")

    def merge_spellings(self) -> None:
        for name in self.log.columns.intersection(["student", "kc", "item", "step"]):
            self.log[name] = values.one_spelling(self.log[name])

    def _kc_model(self, header: str, fate: str) -> pd.Series[str]:
        repeats = headers.with_repeats(self.headers, header)
        self.report.columns |= dict.fromkeys(repeats, fate)
        cells = pd.DataFrame({name: self.cells(name) for name in repeats})
        return multi_kc.from_columns(cells, self.kc_separator)

    def read_outcomes(self, outcomes: Mapping[Any, int | None], pass_mark: float | None) -> None:
        self.log["correct"] = values.outcomes(self.use("correct"), outcomes, pass_mark)
        self.drop(self.log["correct"].isna(), "dropped: not scored")
        self.log["correct"] = self.log["correct"].astype("int64")

    def merge_and_sort(self, as_is: bool) -> None:
        """One row per response, in time order."""
        if self.assistments and not as_is:
            merged = multi_kc.by_order_id(self.log)
            self.drop(~self.log.index.to_series().isin(merged.index), MERGED)
            self.log = merged
        keys = [name for name in ("time", "order") if name in self.log]
        self.log = self.log.sort_values(keys, kind="stable")
        ties = "go by the order column" if "order" in self.log else "keep the file's order"
        if not as_is:
            self.log, dropped, resorted = mend(self.log)
            for reason, count in dropped.items():
                self.report.dropped[reason] = self.report.dropped.get(reason, 0) + count
            if resorted:
                self.log = self.log.drop(columns="order", errors="ignore")
                ties = "stood sorted by outcome, so they now go by item and KC"
        which = "Rows with the same time" if "time" in self.log else "Rows"
        self.report.notes.append(f"{which} {ties}.")
        own = self.log.get("order")
        if own is not None and own.is_unique and (own % 1 == 0).all() and own.abs().max() < 2**53:
            self.log["order"] = own.astype("int64")
        else:
            self.log["order"] = np.arange(len(self.log))

    def finish(self) -> pd.DataFrame:
        """The log: its own columns in their types, then the file's other columns."""
        own = ["student", "kc", "item", "step", "correct", "time", "duration", "order"]
        log = self.log[[name for name in own if name in self.log]].copy()
        for name in log.columns.intersection(own[:4]):
            if any("\ufffd" in level for level in log[name].unique().tolist()):
                note = f"Broken bytes in {name} were replaced. If they were accents, try "
                self.report.notes.append(note + "encoding='cp1252'.")
            log[name] = values.plain(log[name])
            if self.given.get(name) and leaks.gives_answer_away(log, name):
                warn(f"{name}={self.given[name]!r} seems to give the answer away. Choose another.")
        for header in headers.kc_models(self.headers):
            if header not in self.report.columns:
                log[header] = values.plain(self._kc_model(header, "kept as another KC model"))
        others, fates = other_columns(self.table, log, used=self.report.columns)
        self.report.columns |= fates
        self.report.rows_kept = len(log)
        log = pd.DataFrame({**log, **others}, copy=False)
        log.index = pd.RangeIndex(len(log))
        return log
