"""Gathers the settings. With nothing set in the environment, Batao runs from one data folder."""

import gc

from collector.settings.address import *  # noqa: F403
from collector.settings.files import *  # noqa: F403
from collector.settings.languages import *  # noqa: F403
from collector.settings.logs import *  # noqa: F403
from collector.settings.mail import *  # noqa: F403
from collector.settings.service import *  # noqa: F403
from collector.settings.sign_in import *  # noqa: F403

# Every process that runs Django passes here. At Python's 700, starting and migrating spend a fifth
# of their time looking for garbage.
gc.set_threshold(10_000)
