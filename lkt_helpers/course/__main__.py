"""Commands for instructors and for those who edit the lessons."""

import argparse
import sys
from pathlib import Path

from nbclient.exceptions import CellExecutionError

from lkt_helpers.course import lessons
from lkt_helpers.errors import LKTError


def run(args: argparse.Namespace) -> None:
    for path in args.notebooks:
        notebook = lessons.execute(lessons.read(path), path.parent)
        for warning in lessons.warnings_in(notebook):
            print(f"{path} warned: {warning}", file=sys.stderr)
        lessons.write(lessons.clean(notebook), path)
        print(f"Ran {path}")


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m lkt_helpers.course", description=__doc__)
    commands = parser.add_subparsers(required=True)

    command = commands.add_parser("run", help="run lessons in place and clean them for committing")
    command.add_argument("notebooks", type=Path, nargs="+")
    command.set_defaults(action=run)

    args = parser.parse_args(argv)
    try:
        args.action(args)
    except (LKTError, OSError, CellExecutionError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
