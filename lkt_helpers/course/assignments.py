"""Make the students' copies of the lessons."""

import copy
import re
from pathlib import Path

from lkt_helpers.course import lessons
from lkt_helpers.course.lessons import Notebook
from lkt_helpers.errors import LKTError

_IMPORT = re.compile(r"^(?:from \S+ )?import (?:\S+ as )?(\w+)$", re.M)


def student_copy(lesson: Notebook) -> Notebook:
    """The lesson without solutions or outputs, and with room for written answers."""
    notebook = lessons.clean(copy.deepcopy(lesson))
    cells: list[Notebook] = []
    for cell in notebook.cells:
        if lessons.tagged(cell, "solution"):
            if cell.cell_type != "markdown" or not _asks_for_words(cells):
                continue
            cell.source, cell.metadata = "*Write your answer here.*", {}
        elif cell.cell_type == "code":
            cell.source, cell.outputs = lessons.unsolved(cell.source), []
            cell.execution_count = None
        else:
            cell.source = cell.source.replace("](../", "](../../")  # the copy is a folder deeper
        cells.append(cell)
    notebook.cells = cells
    _keep_imports([cell for cell in cells if cell.cell_type == "code"])
    return notebook


def _asks_for_words(cells: list[Notebook]) -> bool:
    """Whether the exercise that these cells end with has no code to write, or also a question."""
    start = max(i for i, cell in enumerate(cells) if "### Exercise" in cell.source or i == 0)
    task = cells[start].source.rpartition("### Exercise")[2].partition("\n")[2]
    return "?" in task or not any(lessons.tagged(cell, "exercise") for cell in cells[start:])


def _keep_imports(cells: list[Notebook]) -> None:
    """Students need what only the solutions used, so tell the linter to leave it."""
    code = _IMPORT.sub("", "\n".join(cell.source for cell in cells))

    def marked(line: re.Match[str]) -> str:
        return line[0] if re.search(rf"\b{line[1]}[.(]", code) else f"{line[0]}  # noqa: F401"

    for cell in cells:
        cell.source = _IMPORT.sub(marked, cell.source)


def write_assignments(folder: Path) -> list[Path]:
    """Copy each lesson of a folder into its ``assignments`` folder."""
    targets = {path: folder / "assignments" / path.name for path in lessons.find_lessons(folder)}
    for target in filter(Path.exists, targets.values()):
        if any(cell.get("execution_count") for cell in lessons.read(target).cells):
            raise LKTError(
                f"{target} has been run, and may hold someone's work. Move or delete it first."
            )
    (folder / "assignments").mkdir(exist_ok=True)
    for path, target in targets.items():
        lessons.write(student_copy(lessons.read(path)), target)
    return list(targets.values())
