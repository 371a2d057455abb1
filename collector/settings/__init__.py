"""Gathers the settings. With nothing set in the environment, Batao runs from one data folder."""

from collector.settings.address import *  # noqa: F403
from collector.settings.files import *  # noqa: F403
from collector.settings.languages import *  # noqa: F403
from collector.settings.logs import *  # noqa: F403
from collector.settings.mail import *  # noqa: F403
from collector.settings.service import *  # noqa: F403
from collector.settings.sign_in import *  # noqa: F403
