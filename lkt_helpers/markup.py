"""HTML, from the macros in ``macros.html``."""

import functools
from typing import Any


def render(macro: str, *arguments: Any) -> str:
    """What a macro makes of its arguments. Text among them is escaped."""
    return str(getattr(_macros(), macro)(*arguments))


@functools.cache
def _macros() -> Any:
    import jinja2

    loader = jinja2.PackageLoader("lkt_helpers", ".")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    return environment.get_template("macros.html").module
