"""Lesson 10's form, in real JupyterLab: from an upload to a downloaded report."""

import zipfile

import browser
import pytest
from playwright.sync_api import expect

import lkt_helpers as lkt

lab = browser.lab
pytestmark = pytest.mark.browser


def test_an_upload_is_mapped_analysed_saved_and_downloaded(lab):
    log = lkt.simulate(students=12, kcs=3, responses=20)
    file = lab.folder / "my class.csv"
    log[["student", "kc", "time", "correct"]].rename(columns={"kc": "Thema"}).to_csv(
        file, sep=";", index=False
    )
    lab.run("notebooks/10_your_own_data.ipynb")
    form = lab.output("lkt.widgets.upload(")

    def wait_for(text):
        expect(form).to_contain_text(text, timeout=browser.PATIENCE)

    with lab.page.expect_file_chooser() as chooser:
        form.get_by_role("button", name="Upload").click()
    chooser.value.set_files(file)
    wait_for("240 responses, 12 students;")
    form.get_by_label("KC (skill)").select_option("Thema")
    wait_for("240 responses, 12 students, 3 KCs;")

    form.get_by_role("button", name="Analyse").click()
    wait_for("What have the students mastered?")
    figure = form.get_by_alt_text("Held-out scores: my class.csv")
    assert figure.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0

    form.get_by_role("button", name="Save").click()
    wait_for("Saved in")
    with lab.page.expect_download() as download:
        form.get_by_text("Download them as a zip").click()
    report = zipfile.ZipFile(download.value.path()).read("report.html")
    saved = lab.folder / "notebooks" / "results" / download.value.suggested_filename
    assert report == (saved.with_suffix("") / "report.html").read_bytes()
    assert b"my class.csv" in report
