"""A log's other KC models: columns that group the same items into other KCs."""

import difflib
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from lkt_helpers.errors import require_choice

KCModels = str | Sequence[str] | None


def kc_models_of(columns: pd.Index, attrs: Mapping[Any, Any], given: KCModels) -> list[str]:
    """The ``given`` columns, or else those that ``attrs["kc_models"]`` names."""
    chosen = attrs.get("kc_models", ()) if given is None else given
    names = list(dict.fromkeys([chosen] if isinstance(chosen, str) else chosen))
    others = [str(column) for column in columns if column not in names]
    for name in names:
        # A column in attrs may have been dropped on purpose, unless one is spelt nearly like it.
        if given is not None or difflib.get_close_matches(name, others, cutoff=0.8):
            require_choice("kc_models", name, columns)
    return [name for name in names if name in columns]
