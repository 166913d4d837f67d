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

    is_settled = reading.given["student"] is not None or {"student", "order"} <= {*reading.headers}
    are_ids = values.mostly_like(reading.log["student"], r"[\d@]")
    if is_settled or are_ids or not headers.find([header], _OF_NAMES):
        return
    if surname := reading.find(headers.SURNAME):
        both = reading.log["student"] + "\t" + values.names(reading.use("the surname", surname))
        reading.log["student"] = values.per_value(both, _full_name, values.TEXT)
    _require_no_namesakes(reading, known)


def _full_name(both: str) -> str:
    name, surname = both.split("\t")
    is_full = not surname or (name != surname and f" {surname} " in f" {name.replace(',', '')} ")
    return name if is_full else f"{name} {surname}"


def _require_no_namesakes(reading: Reading, known: Known) -> None:
    header = reading.roles["student"]
    identifiers = [h for h in map(reading.find, headers.ID.split()) if h and _is_own(reading, h)]
    for identifier in identifiers:
        if name := _name_with_two(reading, identifier, known):
            cause = f"The students called {name!r} differ in {identifier!r}."
            raise ChoiceNeeded(cause, "student", [identifier, header])
    group = reading.find("class")
    if group and not identifiers and (name := _name_with_two(reading, group, known)):
        raise LKTError(
            f"{name!r} is in two classes, and may be two students. If so, give them different "
            f"names in the file. If not, pass student={header!r}."
        )


def _is_own(reading: Reading, header: str) -> bool:
    """Whether a column identifies students, and not rows or questions."""
    is_of_rows = headers.loose(header) == "id" and reading.cells(header).is_unique
    return not is_of_rows and _pairs(reading, header)["value"].is_unique


def _name_with_two(reading: Reading, header: str, known: Known) -> str | None:
    for name, value in _pairs(reading, header).itertuples(index=False):
        if known.setdefault((name, header), value) != value:
            return str(name)
    return None


def _pairs(reading: Reading, header: str) -> pd.DataFrame:
    cells = values.names(reading.cells(header))
    pairs = pd.DataFrame({"name": reading.log["student"], "value": cells})
    return pairs[cells != ""].drop_duplicates()
