"""The named models of the literature, as formulas."""

_IRT = "intercept(student) + intercept(item)"
_WINDOWS = [*(f', within="{length}"' for length in ("1h", "1d", "7d", "30d")), ""]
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

MODELS = {
    "irt": _IRT,
    "afm": COLD_START_FORMULAS["1"],
    "pfa": "intercept(kc) + linesuc$(kc) + linefail$(kc)",
    "rpfa": "intercept(kc) + propdec2(kc) + linefail(kc)",
    "bestlr": f"{_IRT} + logsuc(student) + logfail(student) + intercept(kc)"
    " + logsuc$(kc) + logfail$(kc)",
    "das3h": f"{_IRT} + intercept(kc)"
    + "".join(f" + logafm$(kc{window}) + logsuc$(kc{window})" for window in _WINDOWS),
    "cold_start": COLD_START_FORMULAS["6"],
}
