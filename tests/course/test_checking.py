import pytest

import lkt_helpers as lkt
from lkt_helpers.course.checking import all_checks
from lkt_helpers.course.checks import checks


def said(capsys, answer, name="share_correct"):
    answer.__name__ = name
    lkt.course.check(answer)
    return capsys.readouterr().out


def test_an_error_in_the_answer_is_shown_with_its_line(capsys):
    def answer(log):
        return log["skill"]

    assert """stopped at `return log["skill"]` with KeyError: 'skill'""" in said(capsys, answer)


def test_an_answer_that_exits_does_not_stop_the_notebook(capsys):
    def answer(log):
        raise SystemExit

    assert "SystemExit" in said(capsys, answer)


def test_the_wrong_arguments_are_not_blamed_on_a_line(capsys):
    assert "take the arguments" in said(capsys, lambda: 0)


def test_a_renamed_function_gets_the_nearest_name(capsys):
    assert "Did you mean 'share_correct'?" in said(capsys, lambda log: 0, "share_corect")


def test_a_result_in_place_of_the_function(capsys):
    lkt.course.check(0.5)
    assert "without calling it" in capsys.readouterr().out


def test_two_lessons_cannot_share_a_name():
    assert "share_correct" in all_checks()
    with pytest.raises(ValueError, match="Two lessons"):
        checks("share_correct")(lambda answer: None)
