"""Exercise checks, student copies and grading. ``python -m lkt_helpers.course`` lists commands."""

from lkt_helpers.course.checking import check

__all__ = ["check"]
