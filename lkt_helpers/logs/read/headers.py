"""Which of a file's columns is the student, the KC, the outcome and so on."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from lkt_helpers.errors import LKTError, require_choice, suggest

Choice = str | Literal[False] | None  # A header; False for "none"; None for "guess".
Given = Mapping[str, Choice]  # For each column of a log.

# The usual headers of each column of a log, best first, as `loose` spells them.
USUAL = {
    "student": "anonstudentid studentid userid learnerid student user learner pupil uid "
    "studentname username name firstname forename email emailaddress",
    "kc": "kc kcid skillid skill skills skillname kcs kcname knowledgecomponent concept topic",
    "item": "item itemid problemid problemname problem questionid question qid exercise",
    "correct": "correct iscorrect answeredcorrectly firstattempt correctfirstattempt outcome "
    "result success score",
    "time": "firsttransactiontime timestamp datetime time starttime date",
    "duration": "duration durationsec stepdurationsec msfirstresponse durations durationseconds "
    "durationms durationmin timetaken timespent",
    "order": "orderid order",
}
SURNAME = "surname lastname familyname lastinitial"
ID = "id idnumber studentnumber studentno pupilid sisid sisuserid upn rollno rollnumber "
ID += "email emailaddress studentemail"
CLASS = "class classname classid"
TITLE_ROWS = 100  # How far down a header is looked for.
_KC_MODEL = re.compile(r"kc(?:\s*[(\uff08](.+)[)\uff09]|\.(?!category)\.?(.+)\.)", re.IGNORECASE)


class ChoiceNeeded(LKTError):
    """The file can be read in several ways. Pass one of `choices` as `argument`."""

    def __init__(self, cause: str, argument: str, choices: Sequence[object]) -> None:
        super().__init__(cause, argument, choices)
        self.cause, self.argument, self.choices = cause, argument, list(choices)

    def __str__(self) -> str:
        options = " or ".join(f"{self.argument}={choice!r}" for choice in self.choices)
        return f"{self.cause} Pass {options}."


def one_of(choices: list[str], argument: str, given: str | None) -> str:
    if not choices:
        raise LKTError(f"The file holds no {argument}. Save the responses as CSV, xlsx or Parquet.")
    if given is None and len(choices) > 1:
        raise ChoiceNeeded(f"The file holds several {argument}s.", argument, choices)
    require_choice(argument, given or choices[0], choices)
    return given or choices[0]


def loose(header: str) -> str:
    """A header without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", header).casefold())


def find(headers: Iterable[str], usual: str) -> str | None:
    """The header that matches the earliest of some loose names."""
    known = {loose(header): header for header in reversed(list(headers))}
    return next((known[name] for name in usual.split() if name in known), None)


def find_header(rows: Sequence[Sequence[str]], names: Sequence[str], row: int | None) -> int:
    """The position of the header among a file's first rows, unless its number is given."""
    if row:
        return min(row, len(rows)) - 1
    return max(range(len(rows)), key=lambda position: likeness(rows, position, names))


def likeness(rows: Sequence[Sequence[str]], at: int, names: Sequence[str]) -> tuple[int, int]:
    """How much a row looks like a header: the columns it names, then whether it is wide."""
    cells = [loose(cell) for cell in rows[at]]
    known = sum(not set(usual.split()).isdisjoint(cells) for usual in USUAL.values())
    known += sum(loose(name) in cells for name in names)
    if known > 1:  # "Ada, Time, Correct" names two, but as data it shares values with other rows.
        others = (row for row in rows if row != rows[at] and len(row) == len(cells))
        known -= len({a for row in others for a, b in zip(rows[at], row) if a == b and a.strip()})
    filled = sum(map(bool, cells))
    width = filled + (filled > 1 and not cells[0])  # R and pandas leave the first blank.
    return known if known > 1 else 0, min(3, width)


def distinct(cells: Iterable[str]) -> list[str]:
    """Headers made unique as pandas makes them: "KC", "KC.1". A blank one is given a name."""
    headers: list[str] = []
    for position, cell in enumerate(cells, 1):
        name = " ".join(cell.split()) or f"column {position}"
        numbered = (f"{name}.{number}" if number else name for number in range(position))
        headers.append(next(header for header in numbered if header not in headers))
    return headers


def with_repeats(headers: Iterable[str], header: str) -> list[str]:
    """A header and its repeats."""
    return [other for other in headers if re.fullmatch(re.escape(header) + r"(\.\d+)?", other)]


def kc_models(headers: Iterable[str]) -> dict[str, str]:
    """The name of each KC model, by its header: ``{"KC (Default)": "Default"}``."""
    matches = filter(None, map(_KC_MODEL.fullmatch, headers))
    return {match[0]: match[1] or match[2] for match in matches}


def guess(headers: Sequence[str]) -> dict[str, str]:
    """The header that each column of a log would come from, where that is clear."""
    found = {role: find(headers, usual) for role, usual in USUAL.items()}
    if {"log_id", "sequence_id"} <= set(headers):  # ASSISTments 2015
        found |= {"order": found["order"] or "log_id", "kc": found["kc"] or "sequence_id"}
    if found["kc"] != "kc" and (models := likely_models(headers)):
        found["kc"] = models[0] if len(models) == 1 else None
    return {role: header for role, header in found.items() if header}


def choose(headers: Sequence[str], given: Given) -> dict[str, str]:
    """The guesses, overridden by the user's choices."""
    named = {role: lookup(headers, role, name) for role, name in given.items() if name}
    # One column can be both the item and the KC, but not both the time and the duration.
    free = guess([header for header in headers if header not in named.values()])
    shared = {role: h for role, h in guess(headers).items() if role in ("student", "kc", "item")}
    roles = {role: h for role, h in (free | shared).items() if given.get(role) is None} | named
    for role, meaning in {"student": "who answered", "correct": "right or wrong"}.items():
        if role not in roles and (role, given[role]) != ("student", False):
            raise LKTError(
                f"No column was recognised as {role} ({meaning}). Name it with {role}=, or pass "
                "student=False for one learner, or questions= for a column per question. If the "
                "wrong row was taken as the header, pass header_row=. If the file has no header, "
                f"add one. Its columns are {list(headers)}."
            )
    if twice := [role for role in roles if role != "correct" and roles[role] == roles["correct"]]:
        raise LKTError(f"{roles['correct']!r} is the outcome, so it cannot also be {twice[0]}=.")
    return roles


def likely_models(headers: Sequence[str]) -> list[str]:
    models = {header: loose(name) for header, name in kc_models(headers).items()}
    real = [header for header, name in models.items() if name not in ("singlekc", "uniquestep")]
    return [header for header in real if models[header] == "default"] or real


def lookup(headers: Sequence[str], role: str, name: str) -> str:
    """The header that the user means. An exact match beats a loose one."""
    name = str(name)
    models = kc_models(headers) if role == "kc" else {}
    for matches in (
        [header for header in headers if header == name],
        [header for header, model in models.items() if model == name],
        [h for h in headers if loose(name) in (loose(h), loose(models.get(h, h)))],
    ):
        if len(matches) > 1:
            raise ChoiceNeeded(f"{role}={name!r} matches several columns.", role, matches)
        if matches:
            return matches[0]
    raise LKTError(f"{role}={name!r} is not a column of the file. {suggest(name, headers)}")
