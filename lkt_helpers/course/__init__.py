"""Exercise checks, student copies and grading."""
