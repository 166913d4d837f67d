"""The terms that a search may choose from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from lkt_helpers.errors import LKTError, require_choice
from lkt_helpers.features.columns import term_columns, terms_on
from lkt_helpers.formulas.parser import check_component, parse
from lkt_helpers.formulas.terms import GLOBAL, Term, Terms, column_text, starting_settings
from lkt_helpers.models.base import Model
from lkt_helpers.rows.clock import NoTimes
from lkt_helpers.rows.kc_models import KCModels, kc_models_of
from lkt_helpers.rows.timeline import Timeline

_AFM = ("intercept", "lineafm", "logafm", "lineafm$", "logafm$")
_COUNTS = ("logsuc", "logfail", "linesuc", "linefail")
_PFA = (*_AFM, *_COUNTS, *(f"{name}$" for name in _COUNTS))
_ADAPTIVE = ("logitdec", "propdec", "recency")
BUNDLES = [("logsuc", "logfail"), ("linesuc", "linefail")]
PRESETS = {
    "static": ("intercept",),
    "afm": _AFM,
    "pfa": _PFA,
    "adaptive": (*_PFA, *_ADAPTIVE, "base"),
    "paper": ("intercept", "lineafm", "logafm", *_COUNTS, *_ADAPTIVE, "logsuc$", "logfail$"),
}


@dataclass(frozen=True)
class Search(Model):
    """Candidates are ``features`` crossed with ``components``, plus ``extra``, less ``exclude``."""

    components: Sequence[str] | None = None
    features: str | Sequence[Any] = "paper"
    extra: str | Sequence[str] = ()
    exclude: str | Sequence[str] = ()
    kc_models: KCModels = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if isinstance(self.features, str):
            require_choice("features", self.features, PRESETS)
        else:
            self._freeze("features", [getattr(f, "__name__", f) for f in self.features])
        for name in ("components", "extra", "exclude", "kc_models"):
            if (given := getattr(self, name)) is not None:
                self._freeze(name, [given] if isinstance(given, str) else given)
        if self.components is not None and self.kc_models is not None:
            raise LKTError("Pass components= or kc_models=, not both: components= lists them all.")
        for component in self.components or ():
            check_component(component)

    def _freeze(self, name: str, values: Any) -> None:
        object.__setattr__(self, name, tuple(values))

    def candidate_terms(self, timeline: Timeline) -> list[Term]:
        preset = isinstance(self.features, str)
        features = PRESETS[str(self.features)] if preset else self.features
        components = self.components
        if components is None:
            components = default_components(timeline, self.kc_models)
        crossed = [
            f"{feature}({column_text(component)})"
            for component in distinct(timeline, components)
            for feature in features
        ]
        terms = [
            term
            for term in _terms(timeline, crossed)
            if not (preset and (_too_fine(timeline, term) or lacks_times(timeline, term)))
        ]
        terms += _terms(timeline, self.extra)
        excluded: list[Term] = []
        for text in self.exclude:
            excluded += parse(text, timeline.columns, timeline.kind_of)
        terms = [term for term in dict.fromkeys(terms) if term not in excluded]
        for term in terms:
            if term.random:
                raise LKTError(f"A search cannot add the random effect {term}. Use '$' for '@'.")
        return terms


def bundles(terms: list[Term]) -> list[Terms]:
    """The pairs of candidates that are tried as one step."""
    by_text = {str(term): term for term in terms}
    return [
        (term, by_text[partner])
        for first, second in BUNDLES
        for text, term in by_text.items()
        if text.startswith(f"{first}(") and (partner := text.replace(first, second, 1)) in by_text
    ]


def default_components(timeline: Timeline, kc_models: KCModels) -> list[str]:
    """The student, KC and item columns, and the log's other KC models."""
    names = ["student", "kc", "item", *kc_models_of(timeline.columns, timeline.attrs, kc_models)]
    return [name for name in names if timeline.has(name) and len(timeline.levels(name).names)]


def distinct(timeline: Timeline, components: Sequence[str]) -> list[str]:
    """Components that group the rows identically count once."""
    kept: list[str] = []
    for name in components:
        levels = timeline.levels(name)
        if not any(levels.groups_like(timeline.levels(other)) for other in kept):
            kept.append(name)
    return kept


def lacks_times(timeline: Timeline, term: Term) -> bool:
    if timeline.has("time"):
        return False
    try:
        term_columns(timeline, term.using(starting_settings((term,))))
    except NoTimes:
        return True
    return False


def _too_fine(timeline: Timeline, term: Term) -> bool:
    """Whether a term has nearly a coefficient per row."""
    return any(2 * len(timeline.levels(c).names) > len(timeline) for c in term.grouped_by)


def _terms(timeline: Timeline, texts: Sequence[str]) -> list[Term]:
    return [term for text in texts for term in terms_on(timeline, text) if term != GLOBAL]
