"""The rules that turn a table into a log, one step at a time, each one reported."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow

from lkt_helpers.errors import LKTError, warn
from lkt_helpers.logs.read import headers, values
from lkt_helpers.logs.read.headers import Choice, ChoiceNeeded, Given
from lkt_helpers.logs.read.report import ReadReport
from lkt_helpers.logs.read.sources import Opener, Source
from lkt_helpers.parallel import side_by_side
from lkt_helpers.rows import leaks
from lkt_helpers.rows.mending import MERGED, mend, one_row_each

_NAMES = ["student", "kc", "item", "step"]


class Reading:
    """A log in the making: the rows still in, and the columns read so far."""

    def __init__(self, rows: pd.DataFrame, opener: Opener, given: Given, separator: Choice) -> None:
        self.given, self.all_text, self.headers = given, opener.all_text, list(rows.columns)
        self.roles = headers.choose(self.headers, given)
        if self.all_text and re.fullmatch(r"(?i)[-\d.]+|true|false", self.roles["correct"]):
            raise LKTError(f"The file seems to have no header: it starts {self.headers}. Add one.")
        if rows.empty:
            raise LKTError("The file has a header but no rows. Export the responses again.")
        self.log = pd.DataFrame(index=rows.index)
        self.report = ReadReport(rows_read=len(rows), notes=opener.notes)
        self.columns = {header: rows.pop(header) for header in self.headers}
        self.datashop = self.find("anonstudentid") is not None
        self.assistments = headers.loose(self.roles.get("order", "")) == "orderid"
        self.kc_separator = False if self.datashop and separator is None else separator

    def find(self, usual: str) -> str | None:
        return headers.find(self.headers, usual)

    def unused(self) -> list[str]:
        return [header for header in self.headers if header not in self.report.columns]

    def cells(self, header: str) -> pd.Series:
        """A column of the file, for the rows still in."""
        return self.columns[header].reindex(self.log.index)

    def use(self, role: str, header: str | None = None) -> pd.Series:
        """The cells that a column of the log comes from."""
        header = header or self.roles[role]
        cells, repeats = self.cells(header), headers.with_repeats(self.headers, header)
        guessed = header == self.roles.get(role) and not self.given.get(role)
        if guessed and not all(cells.equals(self.cells(other)) for other in repeats[1:]):
            raise ChoiceNeeded(f"The columns called {header!r} differ.", role, repeats)
        self.report.columns.setdefault(header, f"read as {role}")
        return cells

    def drop(self, rows: pd.Series, reason: str) -> None:
        if rows.any():
            self.report.dropped[reason] = int(rows.sum())
            self.log = self.log.loc[~rows].copy()
        if len(self.log) == 0:
            counts = "; ".join(f"{n:,} {why}" for why, n in self.report.dropped.items())
            raise LKTError(f"No rows are left ({counts}). Check the columns chosen: {self.roles}.")

    def mark_study_trials(self) -> None:
        """Those with the outcome STUDY; or with none, and a true "studied", as in our own logs."""
        outcome = values.text(self.cells(self.roles["correct"])).str.lower()
        self.log["studied"] = outcome == "study"
        if header := self.find("studied"):
            flag = values.text(self.use("studied", header)).str.lower().isin(["true", "1"])
            self.log["studied"] |= flag & (outcome == "")

    def keep_first_attempts(self, sample: str | None) -> None:
        """Each response once: in one sample, and at its first attempt."""
        if (header := self.find("samplename sample")) and (self.datashop or sample):
            samples = values.text(self.use("the sample", header))
            chosen = headers.one_of(samples.unique().tolist(), "sample", sample)
            self.drop(samples != chosen, "dropped: another sample")
        elif sample:
            raise LKTError("The file has no Sample or Sample Name column. Leave out sample=.")
        # ASSISTments 2017 numbers the attempts. In 2009, attempt_count is a total.
        in_2017 = {"attemptCount", "problemId"} <= set(self.headers)
        if header := self.find("attemptcount" if in_2017 else "attemptatstep"):
            attempt = values.require_numbers(self.use("the attempt", header))
            self.drop((attempt != 1) & self._is_asked(), "dropped: not a first attempt")

    def read_items_and_kcs(self, q_matrix: Source | Mapping[Any, Any] | None) -> None:
        if "item" in self.roles:
            self.log["item"] = values.names(self.use("item"))
            if header := self.find("stepname"):
                self.log["step"] = self.log["item"] + " / " + values.names(self.use("step", header))
        if q_matrix is not None:
            self.log["kc"] = self._kcs_of_items(q_matrix)
        elif "kc" in self.roles:
            self.log["kc"] = kcs = self._kc_model(self.roles["kc"], "read as kc")
            if self.assistments and headers.loose(self.roles["kc"]) == "skillid":  # 9_15 is two.
                kcs = kcs.mask(kcs.str.fullmatch(r"[\d_]+"), kcs.str.replace("_", "~~"))
                self.log["kc"] = values.kcs(kcs.mask(kcs.isin(values.MISSING), ""))
        elif self.given["kc"] is None and (models := headers.likely_models(self.headers)):
            fullest = sorted(models, key=lambda model: -len(values.filled(self.cells(model))))
            cause = f"The file has {len(models)} KC models, of which these cover the most rows."
            raise ChoiceNeeded(cause, "kc", fullest[:5])
        if "kc" in self.log:
            self.drop(self.log["kc"].isin(["", "noskill"]), "dropped: no KC")
        if "original" in self.headers and (n := (values.text(self.cells("original")) == "0").sum()):
            self.report.notes.append(f"{n:,} rows are scaffolding (original is 0), and were kept.")

    def _kc_model(self, header: str, fate: str) -> pd.Series:
        repeats = headers.with_repeats(self.headers, header)
        self.report.columns |= dict.fromkeys(repeats, fate)
        return values.kcs(*map(self.cells, repeats), separator=self.kc_separator)

    def _kcs_of_items(self, q_matrix: Source | Mapping[Any, Any]) -> pd.Series:
        """From a dict, a table of items and KCs, or a table of 0s and 1s."""
        if "item" not in self.roles:
            raise LKTError("q_matrix= needs to know each row's item. Name it with item=.")
        if isinstance(q_matrix, Mapping):
            q_matrix = pd.DataFrame(list(q_matrix.items()), columns=["item", "kc"], dtype=object)
        table = Opener().open(q_matrix).apply(values.text)
        roles = headers.guess(list(table.columns))
        items = values.names(table.pop(roles.get("item", table.columns[0])))
        used = table.isin(["1", "1.0", "True"])
        if header := roles.get("kc", headers.find(table.columns, "tags")):
            columns = (table[name] for name in headers.with_repeats(table.columns, header))
            kcs = values.kcs(*columns, separator=self.kc_separator)
        elif table.size and (used | table.isin(["", "0", "0.0", "False"])).all(axis=None):
            kcs = pd.Series(["~~".join(table.columns[row]) for row in used.to_numpy()], table.index)
        else:
            raise LKTError(
                "q_matrix= needs a column of items, and either a column called kc or a column of "
                f"0s and 1s for each KC. Beside the items it has {list(table.columns)}."
            )
        self.report.notes.append("The KCs come from q_matrix.")
        return values.kcs(self.log["item"].map(kcs[items != ""].groupby(items).agg("~~".join)))

    def merge_spellings(self) -> None:
        for name in self.log.columns.intersection(_NAMES):
            self.log[name] = values.kcs(self.log[name].str.lower())

    def read_outcomes(self, outcomes: Mapping[Any, int | None], pass_mark: float | None) -> None:
        cells = self.use("correct")
        self.log["correct"], self.report.outcomes = values.outcomes(cells, outcomes, pass_mark)
        self.drop(self.log["correct"].isna() & self._is_asked(), "dropped: not scored")

    def _is_asked(self) -> pd.Series:
        return ~self.log.get("studied", pd.Series(False, self.log.index)).astype(bool)

    def read_order(self) -> None:
        if "order" in self.roles:
            self.log["order"] = values.require_numbers(self.use("order"))
            self.drop(self.log["order"].isna(), "dropped: no order")
            self.log = self.log.sort_values("order", kind="stable")

    def sort(self, newest_first: bool | None) -> None:
        """Sorting by time mends a file that runs backwards, but for rows with the same time."""
        if "order" in self.log and not (self.assistments or self.given["order"]):
            self._require_one_sequence()
        if newest_first is None and "time" in self.log and "order" not in self.log:
            steps = self.log.groupby("student")["time"].diff().dropna()
            if (steps <= steps * 0).all() and (steps < steps * 0).any():
                ties = self.log.groupby(list(self.log.filter(["student", "time", "kc"])))
                if ties["correct"].nunique().max() > 1:
                    cause = "The times run newest first. Do rows with the same time, too?"
                    raise ChoiceNeeded(cause, "newest_first", [True, False])
        rows = self.log[::-1] if newest_first else self.log
        self.log = rows.sort_values(list(rows.filter(["time", "order"]).columns), kind="stable")

    def _require_one_sequence(self) -> None:
        """Sorting by an order that starts again with each quiz would shuffle the quizzes."""
        if self.log["order"].is_unique:
            return
        rows = self.log.filter(["student", "time", "order", "item"]).sort_index()
        if "time" in rows:  # The same response twice is another matter, which `mend` deals with.
            rows = rows.drop_duplicates()
        moves_on = rows["order"] != rows.groupby("student")["order"].shift()
        if rows[moves_on].drop(columns="item", errors="ignore").duplicated().any():
            cause = f"A student has the same {self.roles['order']!r} twice, as if it started again."
            raise ChoiceNeeded(cause, "order", [False, self.roles["order"]])

    def mend(self) -> None:
        """One row per response, and no ties that stand sorted by outcome."""
        if self.assistments:  # It repeats a response on a row per skill, under one order_id.
            response = self.log.groupby(["student", "order"], sort=False).ngroup()
            mixed = self.log["correct"].groupby(response).transform("nunique") > 1
            if mixed.any():
                cause = f"Rows {mixed.index[mixed][:8].tolist()} share order_ids but not outcomes."
                raise LKTError(f"{cause} Mend them, or pass order=False.")
            self.report.dropped[MERGED] = len(response) - response.nunique()
            self.log = one_row_each(self.log, response.to_numpy())
        self.log, dropped, resorted = mend(self.log)
        self.report.add(ReadReport(dropped=dropped))
        if resorted:
            self.log = self.log.drop(columns="order", errors="ignore")
            self.report.notes.append("Ties stood sorted by outcome. They now go by item and KC.")
        elif "time" in self.log and "order" not in self.log:
            self.report.notes.append("Rows with the same time keep the file's order.")

    def finish(self) -> pd.DataFrame:
        """The log: its own columns in their types, then the file's other columns."""
        log = self.log.filter([*_NAMES, "correct", "time", "duration", "studied"])
        log = log.astype({"studied": bool} if "studied" in log else {"correct": "int64"})
        log["order"] = pd.RangeIndex(len(log))
        own = self.log.get("order")
        if own is not None and own.is_unique and (own % 1 == 0).all() and own.abs().max() < 2**53:
            log["order"] = own.astype("int64")
        for name in log.columns.intersection(_NAMES):
            log[name] = values.plain(log[name])
            if self.given.get(name) and leaks.gives_answer_away(log, name):
                warn(f"{name}={self.given[name]!r} seems to give the answer away. Choose another.")
        for header in headers.kc_models(self.unused()):
            log[header] = values.plain(self._kc_model(header, "kept as another KC model"))
        self.columns = {header: self.columns[header] for header in self.unused()}  # Frees memory.
        others, kept = {}, side_by_side(self._take_out, self.unused(), worth_it=len(log) > 100_000)
        for header, cells in zip(self.unused(), kept):
            if cells.isna().all():
                self.report.columns[header] = "left out: empty"
            else:
                others[self._safe_name(header, cells, log)] = cells
        return pd.DataFrame({**log, **others}, copy=False)

    def _take_out(self, header: str) -> pd.Series:
        """One of the other columns. Its memory is freed as the log takes it up."""
        pyarrow.default_memory_pool().release_unused()
        cells = self.cells(header)
        del self.columns[header]
        return values.numbers_or_text(cells) if self.all_text else cells

    def _safe_name(self, header: str, cells: pd.Series, log: pd.DataFrame) -> str:
        """A name under which a column cannot pass for one of the log's own, or hide a leak."""
        name, is_late = header, leaks.known_after_response(header)
        probe = pd.DataFrame({**log, f"{header} ": cells}, copy=False)
        is_leak = not is_late and leaks.gives_answer_away(probe, f"{header} ")
        if is_leak or header in headers.USUAL or header in log:
            suffix = leaks.MARK if is_leak or is_late else " (file)"
            name = headers.distinct([*self.headers, header + suffix])[-1]
        fate = "kept, but known only after the response" if is_late else "kept"
        self.report.columns[header] = fate if name == header else f"kept as {name!r}"
        return name
