import ast
import os
import subprocess
import sys
from pathlib import Path

import lkt_helpers as lkt

LAYERS = [
    "logs",
    "features",
    "models",
    "evaluation",
    "search",
    "plots",
    "reports",
    "widgets",
    "course",
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_run_one_way():
    for i, layer in enumerate(LAYERS):
        forbidden = [f"lkt_helpers.{later}" for later in LAYERS[i + 1 :]]
        forbidden += ["matplotlib", "seaborn"] * (i < LAYERS.index("plots"))
        for path in Path(lkt.__path__[0], layer).rglob("*.py"):
            assert [name for name in imports(path) if name.startswith(tuple(forbidden))] == [], path


def python(code, **env):
    return subprocess.check_output([sys.executable, "-c", code], env=os.environ | env, text=True)


def test_importing_leaves_the_slow_libraries_for_later():
    loaded = python("import sys, lkt_helpers; print(*sys.modules)").split()
    assert not {"matplotlib", "statsmodels", "ipywidgets", "scipy.stats", "pooch"} & set(loaded)


def test_it_works_with_nowhere_to_keep_compiled_code_and_says_why_it_waits():
    code = """
from numba.core import caching
def read_only(locator): raise PermissionError
caching._CacheLocator.ensure_cache_path = read_only
import pandas, lkt_helpers as lkt
print(lkt.fit(pandas.DataFrame({"student": "a", "correct": [0, 1]}), "lineafm(student)").auc)
"""
    notice, auc = python(code).splitlines()
    assert notice.startswith("Compiling") and auc == "1.0"
