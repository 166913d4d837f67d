import os
from pathlib import Path
from unittest import mock

import pytest

import lkt_helpers as lkt
from lkt_helpers.formulas.vocabulary import FEATURES

os.environ["LKT_OFFLINE"] = "1"


@pytest.fixture(autouse=True)
def forget_features_that_a_test_defines():
    with mock.patch.dict(FEATURES):
        yield


def real(name):
    """A real data set. Its absence skips a test, unless LKT_REQUIRE_DATA is set."""
    try:
        return lkt.load(name)
    except FileNotFoundError as error:
        if os.environ.get("LKT_REQUIRE_DATA"):
            raise
        pytest.skip(f"needs the real {name} data: {error}")


@pytest.fixture(scope="session")
def cloze():
    return real("cloze")


@pytest.fixture(scope="session")
def forget_se():
    return real("forget_se")


@pytest.fixture(scope="session")
def small_log():
    return lkt.simulate(60, 4)


@pytest.fixture(scope="session")
def spanish():
    path = Path(os.environ.get("LKT_DATA", "data"), "spanish_sample.tsv")
    if not (path.exists() or os.environ.get("LKT_REQUIRE_DATA")):
        pytest.skip(f"needs {path}")
    return lkt.read_log(path, quiet=True)
