"""The first lesson works in JupyterLab, as a newcomer meets it."""

import browser
import pytest
from playwright.sync_api import expect

lab = browser.lab
pytestmark = pytest.mark.browser


def test_the_first_lesson_runs_and_its_slider_redraws_the_figure(lab):
    lab.run("notebooks/00_start_here.ipynb")
    expect(lab.output("check(auc_gain)")).to_contain_text("auc_gain: correct.")
    expect(lab.output("lkt.plots.waterfall").locator("img")).to_be_visible()

    widget = lab.output("lkt.widgets.decay_explorer")
    expect(widget).to_contain_text("At d = 0.25")
    before = widget.locator("img.widget-image").screenshot()
    with lab.redrawing(widget):
        lab.drag(widget, 1)
    expect(widget).to_contain_text("At d = 0.80", timeout=browser.PATIENCE)
    assert widget.locator("img.widget-image").screenshot() != before
