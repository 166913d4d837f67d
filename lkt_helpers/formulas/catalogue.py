"""The named models of the literature, as formulas."""

_IRT = "intercept(student) + intercept(item)"
_WINDOWS = [*(f', within="{length}"' for length in ("1h", "1d", "7d", "30d")), ""]
_WINDOWED = [f"{count}(kc{window})" for window in _WINDOWS for count in ("logafm", "logsuc")]
_STUDENT, _KC = "logitdec(student, 0.98)", "logitdecevol(kc, 0.98)"

# The six logistic models of "Evolutionary Features for Mitigating Cold Starts in Logistic
# Knowledge Tracing".
COLD_START_FORMULAS = {
    "1": "intercept(student) + intercept(kc) + lineafm$(kc)",
    "2": f"{_STUDENT} + intercept(kc) + lineafm$(kc)",
    "3": f"intercept(student) + {_KC} + lineafm$(kc)",
    "4": f"{_STUDENT} + {_KC} + lineafm$(kc)",
    "5": f"{_STUDENT} + {_KC} + logsuc(kc)",
    "6": f"{_STUDENT} + {_KC} + logsuc(kc) + recency(kc, 0.25)",
}


def _shrunk_slopes(*terms: str) -> str:
    """A slope per KC, shrunk toward a shared one."""
    return "".join(f" + {term} + {term.replace('(', '@(')}" for term in terms)


# The classic models at their best: a level with few rows borrows from the others.
SHRUNK = {
    "irt": "intercept@(student) + intercept@(item)",
    "afm": "intercept@(student) + intercept@(kc)" + _shrunk_slopes("lineafm(kc)"),
    "pfa": "intercept@(kc)" + _shrunk_slopes("linesuc(kc)", "linefail(kc)"),
}

MODELS = {
    "irt": _IRT,
    "afm": COLD_START_FORMULAS["1"],
    "pfa": "intercept(kc) + linesuc$(kc) + linefail$(kc)",
    "rpfa": "intercept(kc) + propdec2(kc) + linefail(kc)",
    "iafm": f"{SHRUNK['afm']} + lineafm(kc):intercept@(student)",
    # Best-LR as published (Gervet et al., 2020): shrunk, and with no intercept per student.
    "bestlr": "intercept@(item) + logsuc(student) + logfail(student) + intercept@(kc)"
    + _shrunk_slopes("logsuc(kc)", "logfail(kc)"),
    "bestlr_2023": f"{_IRT} + logsuc(student) + logfail(student) + intercept(kc)"
    " + logsuc$(kc) + logfail$(kc)",
    "das3h": f"{SHRUNK['irt']} + intercept@(kc)" + _shrunk_slopes(*_WINDOWED),
    "das3h_unshrunk": f"{_IRT} + intercept(kc)"
    + "".join(f" + {term.replace('(', '$(')}" for term in _WINDOWED),
    "cold_start": COLD_START_FORMULAS["6"],
}
