import hashlib
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lkt_helpers as lkt
from lkt_helpers.formulas.vocabulary import FEATURES

MODELS = {
    "logistic": "logitdec(student) + logitdecevol(kc) + intercept@(item) + logsuc$(kc):item",
    "bkt": lkt.BKT(guess=(0.1, 0.2)),
    "elo": lkt.Elo(),
    "online": lkt.Online(),
    "stepwise": lkt.Stepwise(["kc"]),
    "lasso": lkt.Lasso(["kc"], lambdas=[0.1, 0.01]),
}
LOG = lkt.simulate(30, 3).assign(student=lambda log: "pupil " + log["student"])
LATER = lkt.simulate(5, 4, seed=1).assign(time=lambda log: log["time"] + pd.Timedelta(days=400))
RELEASED = Path(__file__).parent / "saved"


@pytest.mark.parametrize("name", MODELS)
def test_a_reloaded_fit_predicts_as_the_original(name, tmp_path):
    fit, path = lkt.fit(LOG, MODELS[name]), tmp_path / "fit.json"
    fit.save(path)
    loaded = lkt.load_fit(path)
    assert "pupil" not in path.read_text(encoding="utf-8")
    assert (loaded.model, loaded.bic, loaded.auc) == (fit.model, fit.bic, fit.auc)
    assert repr(loaded).startswith(fit.title)
    np.testing.assert_allclose(loaded.predict(LATER), fit.predict(LATER), atol=1e-12)
    np.testing.assert_allclose(loaded.predict(LOG[900:], history=LOG), fit.predict(LOG[900:]))
    first = LATER.iloc[0][["student", "kc", "item", "time"]]
    assert loaded.tracker().predict(**first) == pytest.approx(fit.predict(LATER).iloc[0])
    with pytest.raises(lkt.LKTError, match="inside this saved fit's training period"):
        loaded.predict(LOG[900:])
    loaded.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == path.read_bytes()


def test_without_times_it_asks_whether_rows_are_later(tmp_path):
    log, later = LOG.drop(columns="time"), LATER.drop(columns="time")
    fit = lkt.fit(log, lkt.Online())
    fit.save(tmp_path / "fit.json")
    saved = lkt.load_fit(tmp_path / "fit.json")
    with pytest.raises(lkt.LKTError, match="later=True"):
        saved.predict(later)
    np.testing.assert_allclose(saved.predict(later, later=True), fit.predict(later))
    np.testing.assert_allclose(saved.predict(log, history=None), fit.predict(log))
    with pytest.raises(lkt.LKTError, match="later=True"):  # as long, but another class
        saved.predict(lkt.simulate(30, 3, seed=2, times=False), history=None)


def test_saving_keeps_permissions_and_follows_a_link(tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.write_bytes(b"old")
    real.chmod(0o640)
    link.symlink_to(real)
    lkt.fit(LOG, "logsuc(kc)").save(link)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert lkt.load_fit(real).n == len(LOG) and len(list(tmp_path.iterdir())) == 2


def test_damaged_and_newer_files_get_a_clear_error(tmp_path):
    path = tmp_path / "fit.json"
    lkt.fit(LOG, "logsuc(kc)").save(path)
    text = path.read_text(encoding="utf-8")
    for content, message in [
        (text[:200], "damaged"),
        (text.replace("logsuc", "logfail"), "checksum"),
        ("[]", "not a saved fit"),
        (json.dumps(json.loads(text) | {"version": 99}), "Upgrade"),
    ]:
        path.write_text(content, encoding="utf-8")
        with pytest.raises(lkt.LKTError, match=message):
            lkt.load_fit(path)


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("format_1/features_tracker", "moments"),
        ("format_1/bkt_tracker", "unknown"),
        ("format_1/bkt", "BKTFit"),
        ("format_1/elo", '"k": 0'),
        ("format_1/features", "logsuc"),
        ("format_1/online", "priors"),
        (None, "ends"),
        (None, "last_outcome"),
        (None, "logistic"),
        (None, "converged"),
        (None, "ridge"),
        (None, "last_times"),
        (None, "recency"),
    ],
)
def test_an_unknown_name_in_a_file_is_an_error(file, name, tmp_path):
    path = tmp_path / "renamed.json"
    lkt.fit(LOG, "recency(kc, 0.3)").tracker().save(path)
    saved = json.loads((RELEASED / f"{file}.json" if file else path).read_text(encoding="utf-8"))
    text, count = re.subn(rf"(?<![a-z])(?={name})(\W?)", r"\1odd_", json.dumps(saved["content"]))
    assert count
    saved["content"] = json.loads(text)
    digest = hashlib.sha256(json.dumps(saved["content"], sort_keys=True).encode()).hexdigest()
    path.write_text(json.dumps(saved | {"sha256": digest}), encoding="utf-8")
    with pytest.raises(lkt.LKTError, match="odd_"):
        (lkt.load_fit if saved["lkt_helpers"] == "fit" else lkt.load_tracker)(path)


def test_a_built_in_feature_never_stands_in_for_ones_own(tmp_path):
    @lkt.feature
    def streak(history):
        return history.correct[-2:].sum()

    lkt.fit(LOG, "streak(kc)").save(tmp_path / "fit.json")
    FEATURES["streak"] = FEATURES["linesuc"]  # as if a later release had taken the name
    with pytest.raises(lkt.LKTError, match="your own .'streak'"):
        lkt.load_fit(tmp_path / "fit.json")


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def disk_full(path, text, encoding):
        path.write_bytes(b"{")
        raise OSError(28, "No space left on device")

    (tmp_path / "fit.json").write_bytes(b"old")
    monkeypatch.setattr(Path, "write_text", disk_full)
    with pytest.raises(OSError, match="No space"):
        lkt.fit(LOG, "logsuc(kc)").save(tmp_path / "fit.json")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize("name", MODELS)
def test_files_of_format_1_open_whole(name):
    """Never regenerate these files: users have ones like them."""
    rows = pd.read_csv(RELEASED / "expected_1.csv", parse_dates=["time"])
    np.testing.assert_allclose(lkt.load_fit(RELEASED / f"{name}_1.json").predict(rows), rows[name])
    row = pd.read_csv(RELEASED / "expected_tracker_1.csv").iloc[0]  # of a student it has met
    tracker = lkt.load_tracker(RELEASED / f"{name}_tracker_1.json")
    assert tracker.predict(**row[["student", "kc", "item", "time"]]) == pytest.approx(row[name])
