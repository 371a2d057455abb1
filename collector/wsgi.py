"""Builds the WSGI application, with every view already loaded."""

import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "collector.settings")
application = get_wsgi_application()

# Load every view now, then take all that code out of the collector's sight. Otherwise a request
# that reads thousands of rows sets off a full collection, which takes longer than the request.
get_resolver().check()
gc.freeze()
