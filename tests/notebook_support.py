"""The lessons, and what several test folders read from them."""

import re
from pathlib import Path

import pytest

from lkt_helpers.course import lessons

ROOT = Path(__file__).parents[1]
LESSONS = lessons.find_lessons(ROOT / "notebooks")
each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


def exercises(notebook):
    """The source of each code exercise, by the name of its function."""
    cells = [c for c in notebook.cells if c.cell_type == "code" and lessons.tagged(c, "exercise")]
    return {re.findall(r"^def (\w+)", cell.source, re.M)[0]: cell.source for cell in cells}


def printed(notebook):
    return "".join(o.get("text", "") for c in notebook.cells for o in c.get("outputs", []))
