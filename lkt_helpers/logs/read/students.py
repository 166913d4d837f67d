"""Who gave each response. Two students may share a name."""

import pandas as pd

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.read import headers, values
from lkt_helpers.logs.read.headers import ChoiceNeeded
from lkt_helpers.logs.read.rules import Reading

Known = dict[tuple[str, str], str]  # By name and column, the IDs and classes in the files so far.

_OF_NAMES = "name firstname forename studentname student pupil learner"


def read_students(reading: Reading, known: Known) -> None:
    header, outcome = reading.roles.get("student", ""), reading.roles["correct"]
    reading.log["student"] = values.names(reading.use("student")) if header else "learner"
    reading.drop(reading.log["student"] == "", "dropped: no student")
    again = (reading.log["student"] == header) & (values.text(reading.cells(outcome)) == outcome)
    reading.drop(again, "dropped: header again")

    is_a_log = {"student", "order"} <= set(reading.headers)
    are_ids = values.mostly_like(reading.log["student"], r"[\d@]")
    if is_a_log or are_ids or not headers.find([header], _OF_NAMES):
        return
    if surname := reading.find(headers.SURNAME):
        surnames = values.names(reading.use("the surname", surname))
        reading.log["student"] = _full_names(reading.log["student"], surnames)
    if reading.given["student"] is None:
        _require_no_namesakes(reading, known)


def _full_names(names: pd.Series, surnames: pd.Series) -> pd.Series:
    """A blank surname is filled in, if only one goes with the name."""
    of_name = surnames.mask(surnames == "").groupby(names)
    only = of_name.transform("first").where(of_name.transform("nunique") == 1, "")
    return values.per_value(names + "\t" + surnames.mask(surnames == "", only), _join, values.TEXT)


def _join(both: str) -> str:
    name, surname = both.split("\t")
    is_full = not surname or (name != surname and f" {surname} " in f" {name.replace(',', '')} ")
    return name if is_full else f"{name} {surname}"


def _require_no_namesakes(reading: Reading, known: Known) -> None:
    header, is_identified = reading.roles["student"], False
    for identifier in filter(None, map(reading.find, headers.ID.split())):
        pairs = _pairs(reading, identifier)
        is_of_rows = headers.loose(identifier) == "id" and reading.cells(identifier).is_unique
        if is_of_rows or not _identifies_students(pairs):
            continue
        is_identified = True
        if name := _name_with_two(pairs, identifier, known):
            cause = f"The students called {name!r} differ in {identifier!r}."
            raise ChoiceNeeded(cause, "student", [identifier, header])
    group = reading.find(headers.CLASS)
    if is_identified or not group:
        return
    pairs = _pairs(reading, group)
    if not _is_a_subject(pairs) and (name := _name_with_two(pairs, group, known)):
        raise LKTError(
            f"{name!r} is in two classes, and may be two students. If so, give them different "
            f"names in the file. If not, pass student={header!r}."
        )


def _identifies_students(pairs: pd.DataFrame) -> bool:
    """Whether most IDs have one name, as those of questions do not."""
    has_one_name = pairs["value"].value_counts() == 1
    return bool(has_one_name.sum() > len(has_one_name) / 2)


def _is_a_subject(pairs: pd.DataFrame) -> bool:
    """Whether several names, and most, are in more than one class."""
    has_several = pairs["name"].value_counts() > 1
    return bool(has_several.sum() > max(1, len(has_several) / 2))


def _name_with_two(pairs: pd.DataFrame, header: str, known: Known) -> str | None:
    for name, value in pairs.itertuples(index=False):
        if known.setdefault((name, header), value) != value:
            return str(name)
    return None


def _pairs(reading: Reading, header: str) -> pd.DataFrame:
    cells = values.filled(reading.cells(header)).str.lower()
    return pd.DataFrame({"name": reading.log["student"], "value": cells}).dropna().drop_duplicates()
