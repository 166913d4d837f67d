"""Controls around the figures. Each function returns a widget to display."""

from lkt_helpers.widgets.coldstart import *  # noqa: F403
from lkt_helpers.widgets.curves import *  # noqa: F403
from lkt_helpers.widgets.explaining import *  # noqa: F403
from lkt_helpers.widgets.features import *  # noqa: F403
from lkt_helpers.widgets.judging import *  # noqa: F403
from lkt_helpers.widgets.online import *  # noqa: F403
from lkt_helpers.widgets.search import *  # noqa: F403
from lkt_helpers.widgets.upload import *  # noqa: F403
