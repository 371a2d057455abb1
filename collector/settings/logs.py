"""Configures logs and metrics."""

import os
import shutil
import tempfile
from multiprocessing.util import Finalize

from collector.core import environment

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"impersonal": {"()": "collector.operations.logs.ImpersonalFormatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "impersonal"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        # A refused request is the client's mistake, not ours.
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        # Celery gives these a format of its own unless they have a handler.
        "celery.task": {"handlers": ["console"], "propagate": False},
        "multiprocessing": {"handlers": ["console"], "propagate": False},
    },
}

METRICS_TOKEN = environment.metrics_token()
if METRICS_TOKEN and "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
    # Web processes inherit the folder and add up their counts in it. Only its maker removes it.
    _counts = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="batao-metrics-")
    Finalize(None, shutil.rmtree, (_counts, True), exitpriority=0)
