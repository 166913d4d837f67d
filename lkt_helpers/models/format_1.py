"""Upgrade a file of format 1, which mirrored the attributes of release 0.1.0's classes."""

import math
import re
from typing import Any

# Each kind of fit: its name now, and the attributes that held what it had learned.
FITS = {
    "LogisticFit": ("logistic", "parts ridges converged"),
    "StepwiseFit": ("stepwise", "parts ridges converged trace candidates interrupted"),
    "LassoFit": ("lasso", "parts path selected importance"),
    "BKTFit": ("bkt", "parameters pooled"),
    "EloFit": ("elo", "k"),
    "OnlineFit": ("online", "terms priors"),
}
# Each kernel: the name of its state now, and that state's fields.
KERNELS = {
    "counts": ("counts", "successes failures"),
    "weighted": ("weighted", "successes failures"),
    "practice": ("practice", "seconds"),
    "decayed": ("decayed", "successes failures overflow"),
    "errors": ("errors", "total"),
    "moments": ("ends", "begun first last last_outcome"),
    "spacing": ("spacing", "begun last massing"),
    "fading": ("fading", "last old_successes old_failures new_successes new_failures"),
}
RUNNING = re.compile(r"(.*)\|(\w+)\|\(([^|]*?),?\)\|(.*)\|([^|]*)", re.DOTALL)
RECALLED = re.compile(r"(.*)\|past\|([^|]*)", re.DOTALL)


def upgrade(content: Any, kind: str) -> dict[str, Any]:
    fields = _untagged(content)
    return _fit(**fields) if kind == "fit" else _tracker(**fields)


def _untagged(thing: Any) -> Any:
    match thing:
        case list():
            return [_untagged(item) for item in thing]
        case {"type": "float", "value": text}:
            return float(text)
        case {"type": "array" | "index" | "series", "values": values}:
            return _untagged(values)
        case {"type": "dict", "items": items}:
            return _untagged(items)  # as pairs
        case {"type": "term", "formula": formula}:
            return formula
        case {"type": "table", "index": index, "columns": columns}:
            return {"index": _untagged(index), "columns": dict(_untagged(columns))}
        case dict():
            return {name: _untagged(value) for name, value in thing.items()}
    return thing


def _tracker(type: str, fit: Any, states: Any, last: Any, kcs: Any, clock: Any) -> dict[str, Any]:
    return {
        "fit": _fit(**fit),
        "states": _states(states, fit["model"]),
        "clock": clock,
        "last_times": last,
        "questions": _questions(kcs),
    }


def _fit(
    type: str, model: Any, n: int, n_params: int, scores: Any, columns: Any, clock: Any, end: Any,
    population: Any, **learned: Any,
) -> dict[str, Any]:  # fmt: skip
    kind, names = FITS[type]
    if list(learned) != names.split():
        raise ValueError(f"a {type} has {names.split()}, not {list(learned)}")
    for part in learned.get("parts", ()):
        del part["type"]
    last_time, last_order = end or (None, None)
    record = {"n": n, "columns": columns, "clock": clock}
    return {
        "kind": kind,
        "model": {name: value for name, value in model.items() if name != "type"},
        "record": record | {"last_time": last_time, "last_order": last_order},
        "n_params": n_params,
        "scores": dict(scores),
        "population": _states(population, model),
        "questions": _questions([]),
        "learned": learned,
    }


def _questions(kcs: Any) -> dict[str, Any]:
    """Each KC had one kind of question: the levels that it had always come with."""
    others = list(dict.fromkeys(name for _, levels in kcs for name, _ in levels))
    kinds: Any = [[kc, [kc, *map(dict(levels).get, others)], 1, 0, {}] for kc, levels in kcs]
    return {
        "components": ["kc", *others],
        "per_student": [],
        "per_kc": [],
        "kinds": kinds,
        "own": [],
    }


def _states(pairs: Any, model: Any) -> list[dict[str, Any]]:
    forms: dict[str, Any] = {}
    for (slot, student, level), numbers in pairs:
        settings, values = _state(slot, level, numbers, model)
        if slot not in forms:
            blank: Any = {"column": None, "d": 0.0, "start": [], "students": [], "levels": []}
            forms[slot] = blank | settings | {"values": {field: [] for field in values}}
        forms[slot]["students"].append(student)
        forms[slot]["levels"].append(student if slot == "ability" else level)
        for field, value in values.items():
            forms[slot]["values"][field].append(value)
    return list(forms.values())


def _state(slot: str, level: Any, numbers: Any, model: Any) -> tuple[dict[str, Any], Any]:
    """The settings that the name of a slot held, and a state's numbers by field."""
    if isinstance(level, list):  # the slot is a term of the online model
        values = dict(zip(["mean", "variance", "drift_variance"], numbers, strict=True))
        return {"state": "belief", "component": slot}, values
    if slot == "belief":
        if numbers and not isinstance(numbers[0], list):  # a square and a row, flattened
            size = math.isqrt(len(numbers))
            numbers = [numbers[i : i + size] for i in range(0, len(numbers), size)]
        values = {"mean": numbers[-1] if numbers else [], "covariance": numbers[:-1]}
        return {"state": "shared belief", "component": ""}, values
    if slot == "unknown":
        return {"state": "unmastered", "component": model["component"]}, {"probability": numbers[0]}
    if slot in ("ability", "difficulty"):
        component = "student" if slot == "ability" else model["component"]
        return {"state": slot, "component": component}, {"rating": numbers[0]}
    if match := RUNNING.fullmatch(slot):
        component, kernel, start, column, d = match.groups()
        state, fields = KERNELS[kernel]
        ghosts = [float(x) for x in start.split(",")[:2]] if kernel == "decayed" else []
        settings = {"state": state, "component": component, "d": float(d), "start": ghosts}
        values = dict(zip(fields.split(), numbers, strict=True))
        return settings | {"column": None if column == "0.0" else column}, values
    if match := RECALLED.fullmatch(slot):
        column = "time" if match[2] == "time" else None
        values = {"outcomes": numbers[::3], "values": numbers[1::3], "successes": numbers[2::3]}
        return {"state": "responses", "component": match[1], "column": column}, values
    raise KeyError(slot)
