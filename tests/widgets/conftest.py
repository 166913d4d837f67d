import pytest


@pytest.fixture
def assert_redraws():
    """Set a widget's control, and assert that another figure is drawn."""

    def change(widget, control, value):
        before = bytes(widget.image.value)
        widget.controls[control].value = value
        assert bytes(widget.image.value) != before
        assert "Cannot draw" not in widget.caption.value

    return change
