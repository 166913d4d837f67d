"""Figures from tidy results. Each function takes ``ax=`` and returns what it drew on."""

from lkt_helpers.plots.coldstart import *  # noqa: F403
from lkt_helpers.plots.curves import *  # noqa: F403
from lkt_helpers.plots.explaining import *  # noqa: F403
from lkt_helpers.plots.features import *  # noqa: F403
from lkt_helpers.plots.judging import *  # noqa: F403
from lkt_helpers.plots.online import *  # noqa: F403
from lkt_helpers.plots.search import *  # noqa: F403
