import pandas as pd
import pytest

from lkt_helpers.logs.read.report import ReadReport
from lkt_helpers.markup import render
from lkt_helpers.reports import page
from lkt_helpers.tables import as_html

TEXT = '<b>"$x$"'
SHOWN = {
    "above": lambda: as_html(pd.DataFrame(), above=TEXT),
    "below": lambda: as_html(pd.DataFrame(), below=TEXT),
    "cell": lambda: page.styled([pd.DataFrame({"kc": [TEXT]})]),
    "sentence": lambda: page.styled([TEXT]),
    "note": lambda: page.styled([page.Note(TEXT)]),
    "caption": lambda: render("caption", TEXT),
    "read report": lambda: ReadReport(TEXT, columns={TEXT: TEXT}, notes=[TEXT])._repr_html_(),
}


@pytest.mark.parametrize("place", SHOWN)
def test_users_text_is_escaped_once_and_starts_no_mathematics(place):
    html = SHOWN[place]()
    assert "&lt;b&gt;" in html and "<b>" not in html
    assert "<span>$</span>x<span>$</span>" in html and "$x" not in html


def test_a_pictures_description_stays_in_its_attribute():
    assert 'alt="&lt;b&gt;&#34;$x$&#34;"' in page.styled([page.Picture(b"", TEXT)])


def test_line_breaks_above_a_table_are_kept():
    assert "<p>a<br>&lt;</p>" in as_html(pd.DataFrame(), above="a\n<")
