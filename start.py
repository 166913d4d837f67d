"""Install the project into .venv, then open the first lesson or run the tests.

python start.py          opens the first lesson; further arguments go to JupyterLab
python start.py test     runs the tests; further arguments go to pytest
"""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
VENV = HERE / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(*command: object) -> None:
    if failure := subprocess.call([str(part) for part in command], cwd=HERE):
        sys.exit(failure)


def install(target: str) -> None:
    """Install once, and again when the requirements change."""
    done, wanted = VENV / f"installed{target}", (HERE / "pyproject.toml").read_bytes()
    if done.exists() and done.read_bytes() == wanted:
        return
    print(f"Installing into {VENV}. This takes a minute the first time.", flush=True)
    run(sys.executable, "-m", "venv", VENV)
    run(PYTHON, "-m", "pip", "install", "--quiet", "uv")
    run(
        PYTHON,
        "-m",
        "uv",
        "pip",
        "install",
        "--quiet",
        "--compile-bytecode",
        "--python",
        PYTHON,
        "--editable",
        target,
    )
    done.write_bytes(wanted)


def main(arguments: list) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"This needs Python 3.11 or later, and you ran {sys.version.split()[0]}.")
    os.environ["PATH"] = f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    if arguments[:1] == ["test"]:
        install(".[test]")
        run(PYTHON, "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", *arguments[1:])
    else:
        install(".")
        first = "--LabApp.default_url=/lab/tree/notebooks/00_start_here.ipynb"
        run(PYTHON, "-m", "jupyterlab", first, *arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
