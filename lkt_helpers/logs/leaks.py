"""Which columns give the answer away."""

import re

_AFTER_THE_RESPONSE = re.compile(
    r"(is)?(in)?corrects?|outcome|score|result|input|selection|action|response|answer(text|id)"
    r"|(correct)?firstattempt|firstaction|islastattempt|(student|tutor)response(sub)?type"
    r"|(n|num|total|bottom)?hints?(count|total|used)?|(n|num)?attempts|attemptcount|helplevel"
    r"|student(answer|response)|(stepend|correcttransaction|overlap|end|elapsed)time|time(taken|spent)"
    r"|.*(duration|latency|feedback|predictederrorrate|firstresponse|responsetime).*"
)


def known_after_response(column: str) -> bool:
    """Whether a column's name says that its value exists only once the student has answered."""
    if re.match(r"kc\s*[(.]", column, re.IGNORECASE):
        return False
    return bool(_AFTER_THE_RESPONSE.fullmatch(re.sub(r"[^a-z]", "", column.lower())))
