"""What users saved with a released version opens whole, and answers as it did then."""

import json
from pathlib import Path

import pytest
import released

import lkt_helpers as lkt

SAVED = Path(__file__).parent / "saved"
CASES = sorted(SAVED.glob("format_*/*_answers.json"))


def leaves(thing, path=""):
    """Nested lists and dicts as one flat dict."""
    if not isinstance(thing, dict | list):
        return {path: thing}
    items = thing.items() if isinstance(thing, dict) else enumerate(thing)
    return {k: v for key, item in items for k, v in leaves(item, f"{path}/{key}").items()}


def assert_answers_as_released(fit_file, tracker_file, folder, name):
    fit, tracker = lkt.load_fit(fit_file), lkt.load_tracker(tracker_file)
    found = released.answers(fit, tracker, released.CASES[name][1])
    expected = json.loads((folder / f"{name}_answers.json").read_text(encoding="utf-8"))
    for key in {"coef", "coef_sd"} & set(expected):  # a later release may show more of them
        now = dict(zip(found[key]["index"], found[key]["data"]))
        found[key] |= {"index": (index := expected[key]["index"]), "data": [now[x] for x in index]}
    assert leaves({key: found[key] for key in expected}) == {
        path: pytest.approx(value, rel=1e-9, abs=1e-12) if isinstance(value, float) else value
        for path, value in leaves(expected).items()
    }


@pytest.mark.filterwarnings("ignore::lkt_helpers.LKTWarning")
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_opens_whole_and_can_be_saved_again(case, tmp_path):
    folder, name = case.parent, case.name.removesuffix("_answers.json")
    released.define_own_features()
    files = folder / f"{name}.json", folder / f"{name}_tracker.json"
    assert_answers_as_released(*files, folder, name)
    again = tmp_path / "fit.json", tmp_path / "tracker.json"
    lkt.load_fit(files[0]).save(again[0])
    lkt.load_tracker(files[1]).save(again[1])
    assert_answers_as_released(*again, folder, name)
    if model := released.CASES[name][0]:
        assert lkt.load_fit(files[0]).model == model
