"""Fits and trackers as JSON files with a version and a checksum. Nothing in a file is ever run.

Each saved thing writes its own *form*, a dict with fixed field names, and is rebuilt by a function
that takes those fields as arguments, so that an unknown name is an error. To change a form, raise
VERSION and upgrade the older forms here, as ``format_1`` does.
"""

import hashlib
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.errors import FormulaError, LKTError
from lkt_helpers.models import format_1
from lkt_helpers.writing import whole_or_nothing

VERSION = 2
Form = dict[str, Any]


def write(path: str | Path, kind: str, form: Form) -> None:
    content = _to_json(form)
    file = {"lkt_helpers": kind, "version": VERSION, "sha256": _digest(content), "content": content}
    text = json.dumps(file, indent=1 if kind == "fit" else None, ensure_ascii=False)
    with whole_or_nothing(Path(path).expanduser()) as partial:
        partial.write_text(text, encoding="utf-8")


def read(path: str | Path, kind: str, rebuild: Callable[..., Any]) -> Any:
    data = Path(path).expanduser().read_bytes()
    try:
        file = json.loads(data)
        if file["version"] > VERSION:
            raise LKTError(
                f"{path} has format version {file['version']}, and this release reads up to "
                f"{VERSION}. Upgrade lkt_helpers."
            )
        if file["lkt_helpers"] != kind:
            raise LKTError(f"{path} is not a {kind}. Open it with lkt.load_{file['lkt_helpers']}.")
        content = file["content"]
        if file["sha256"] != _digest(content):
            raise ValueError("its content does not match its checksum")
        if file["version"] == 1:
            content = format_1.upgrade(content, kind)
        return rebuild(**_from_json(content))
    except FormulaError as error:
        raise LKTError(f"Define the features of your own that {path} uses first. {error}") from None
    except LKTError:
        raise
    except KeyError as error:
        raise LKTError(f"{path} is not a saved {kind}: {error} is unknown or missing.") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise LKTError(
            f"{path} is damaged, or not a saved {kind} ({error}). Save it again."
        ) from None


def table_to_saved(table: pd.DataFrame) -> Form:
    return {"index": table.index.tolist(), "columns": table.to_dict("list")}


def table_from_saved(index: Any, columns: Form) -> pd.DataFrame:
    return pd.DataFrame(columns, list(index))


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _to_json(thing: Any) -> Any:
    match thing:
        case np.ndarray() | np.generic():
            return _to_json(thing.tolist())
        case float() if not math.isfinite(thing):
            return {"not finite": str(thing)}
        case list() | tuple():
            return [_to_json(item) for item in thing]
        case dict():
            return {name: _to_json(value) for name, value in thing.items()}
    return thing


def _from_json(thing: Any) -> Any:
    """Lists come back as tuples, which can be keys."""
    match thing:
        case {"not finite": text}:
            return float(text)
        case list() | tuple():
            return tuple(map(_from_json, thing))
        case dict():
            return {name: _from_json(value) for name, value in thing.items()}
    return thing
