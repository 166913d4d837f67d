"""The examples in the manual run, and its tables and links are current."""

import doctest
import importlib
import pkgutil
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from matplotlib import pyplot
from support import BUILT_IN

import lkt_helpers as lkt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "data" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MODULES = [m.name for m in pkgutil.walk_packages(lkt.__path__, "lkt_helpers.")] + ["lkt_helpers"]
each_page = pytest.mark.parametrize(
    "page", PAGES, ids=lambda page: f"{page.parent.name}/{page.name}"
)


def text(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture
def a_users_folder(tmp_path, monkeypatch):
    """A folder with the files that the examples name."""
    shutil.copytree(ROOT / "data" / "samples", tmp_path / "data" / "samples")
    shutil.copy(
        tmp_path / "data" / "samples" / "datashop_transactions.txt", tmp_path / "export.txt"
    )
    pd.DataFrame({"Kind": ["a", "b"], "Thema": "x", "Richtig": [0, 1]}).to_excel(
        tmp_path / "quiz.xlsx", index=False
    )
    monkeypatch.chdir(tmp_path)
    yield
    pyplot.close("all")


@pytest.mark.parametrize("page", [p for p in PAGES if "```python" in text(p)], ids=lambda p: p.name)
@pytest.mark.slow
def test_the_examples_run(page, a_users_folder, request):
    code = "\n".join(re.findall(r"```python\n(.*?)```", text(page), re.S))
    if 'load("cloze")' in code:
        request.getfixturevalue("cloze")
    names = {"lkt": lkt, "__name__": "__main__"}
    exec(compile(code, page.name, "exec"), names)
    assert any(isinstance(value, pd.DataFrame) for value in names.values())


def test_the_docstring_examples_run(a_users_folder):
    results = [doctest.testmod(importlib.import_module(name)) for name in MODULES]
    assert sum(r.failed for r in results) == 0 < sum(r.attempted for r in results)


@each_page
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", text(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_manual_has_the_feature_table():
    manual = text(ROOT / "docs" / "features.md")
    for name, row in lkt.feature_table().loc[sorted(BUILT_IN)].iterrows():
        assert f"| `{name}` | {' | '.join(row)} |" in manual


def test_the_api_page_has_every_public_name():
    page = text(ROOT / "docs" / "api.md")
    names = [*lkt.__all__, *lkt.plots.__all__, *lkt.widgets.__all__, *lkt.reports.__all__]
    assert [name for name in names if not re.search(rf"`[\w.]*\b{name}\b", page)] == []
