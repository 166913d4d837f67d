import matplotlib

from lkt_helpers.plots import style


def test_the_theme_undoes_its_own_settings_and_no_others():
    with matplotlib.rc_context({"interactive": False, "axes.grid": False}):
        style.themed(matplotlib.interactive)(True)  # as Jupyter's backend does on the first figure
        assert matplotlib.is_interactive() and not matplotlib.rcParams["axes.grid"]


def test_a_model_keeps_its_colour_and_no_two_share_one():
    colours = style.colours(["mine", "AFM", "Model 1", "BKT", "Online"])
    assert len(set(colours.values())) == 5
    assert colours["BKT"] == style.colours(["BKT"])["BKT"]
