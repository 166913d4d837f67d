"""Fits and trackers as readable JSON. Nothing in a file is ever run.

A class lists the attributes to keep in ``saved``. Those names, and the names of the classes,
are the file format: to change one, raise VERSION and migrate older files in `read`.
"""

import dataclasses
import hashlib
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.errors import FormulaError, LKTError
from lkt_helpers.formulas.parser import parse
from lkt_helpers.formulas.terms import Term, formula_text
from lkt_helpers.models.base import Fit, Model
from lkt_helpers.models.linear import FittedTerm
from lkt_helpers.writing import whole_or_nothing

VERSION = 1


def load_fit(path: str | Path) -> Any:
    """Reopen what ``fit.save`` wrote.

    It predicts new students' later rows as the original does. For any other rows, pass
    ``predict`` the earlier ones as ``history=``: a saved fit holds no responses.
    """
    return read(path, "fit")


def write(path: str | Path, kind: str, thing: object) -> None:
    content = _encode(thing)
    file = {"lkt_helpers": kind, "version": VERSION, "sha256": _digest(content), "content": content}
    text = json.dumps(file, indent=1 if kind == "fit" else None, ensure_ascii=False)
    with whole_or_nothing(Path(path).expanduser()) as partial:
        partial.write_text(text, encoding="utf-8")


def read(path: str | Path, kind: str, *more: type) -> Any:
    data = Path(path).expanduser().read_bytes()
    classes = {c.__name__: c for c in (*_family(Fit), *_family(Model), FittedTerm, *more)}
    try:
        file = json.loads(data)
        if file["version"] > VERSION:
            raise LKTError(
                f"{path} has format version {file['version']}, and this release reads up to "
                f"{VERSION}. Upgrade lkt_helpers."
            )
        if file["lkt_helpers"] != kind:
            raise LKTError(f"{path} is not a {kind}. Open it with lkt.load_{file['lkt_helpers']}.")
        if file["sha256"] != _digest(file["content"]):
            raise ValueError("its content does not match its checksum")
        return _decode(file["content"], classes)
    except FormulaError as error:
        raise LKTError(f"Define the features of your own that {path} uses first. {error}") from None
    except LKTError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise LKTError(
            f"{path} is damaged, or not a saved {kind} ({error}). Save it again."
        ) from None


def _family(base: Any) -> Iterator[type]:
    for child in base.__subclasses__():
        if child.__module__.startswith("lkt_helpers."):
            yield child
            yield from _family(child)


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _encode(thing: Any) -> Any:
    """Whatever JSON lacks becomes an object with a ``type``."""
    match thing:
        case float() if not math.isfinite(thing):
            return {"type": "float", "value": str(thing)}
        case None | str() | int() | float():
            return thing
        case list() | tuple():
            return [_encode(item) for item in thing]
        case np.generic():
            return _encode(thing.item())
        case np.ndarray():
            return {"type": "array", "values": _encode(thing.tolist())}
        case dict():
            return {"type": "dict", "items": _encode(list(thing.items()))}
        case Term():
            return {"type": "term", "formula": formula_text((thing,))}
        case pd.Index():
            return {"type": "index", "name": thing.name, "values": _encode(thing.tolist())}
        case pd.Series():
            return {
                "type": "series",
                "index": _encode(thing.index),
                "values": _encode(thing.tolist()),
            }
        case pd.DataFrame():
            columns = _encode(thing.to_dict("list"))
            return {"type": "table", "index": _encode(thing.index), "columns": columns}
    if dataclasses.is_dataclass(thing):
        names = [field.name for field in dataclasses.fields(thing)]
    else:
        names = [name for c in type(thing).__mro__[::-1] for name in vars(c).get("saved", ())]
    if not names or not type(thing).__module__.startswith("lkt_helpers."):
        raise LKTError(f"Only built-in models can be saved, not {type(thing).__name__}.")
    return {"type": type(thing).__name__, **{name: _encode(getattr(thing, name)) for name in names}}


def _decode(data: Any, classes: dict[str, type]) -> Any:
    if isinstance(data, list):
        return [_decode(item, classes) for item in data]
    if not isinstance(data, dict):
        return data
    parts = {name: _decode(value, classes) for name, value in data.items()}
    match kind := parts.pop("type"):
        case "float":
            return float(parts["value"])
        case "array":
            return np.array(parts["values"], dtype=float)
        case "dict":
            return {_hashable(key): value for key, value in parts["items"]}
        case "term":
            return parse(parts["formula"])[0]
        case "index":
            values = list(map(_hashable, parts["values"]))
            return pd.Index(values, name=parts["name"])
        case "series":
            return pd.Series(parts["values"], parts["index"])
        case "table":
            return pd.DataFrame(parts["columns"], parts["index"])
    if dataclasses.is_dataclass(classes[kind]):
        return classes[kind](**{name: _hashable(value) for name, value in parts.items()})
    thing: Any = object.__new__(classes[kind])
    vars(thing).update(parts)
    return thing


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
