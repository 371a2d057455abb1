"""The least that an upload can cost: a DRF view that stores the file and writes one row.

As settings, it keeps Batao's database and storage and drops its middleware and sign-in.
"""

from collector.settings import *  # noqa: F403

MIDDLEWARE = [
    "django.middleware.common.CommonMiddleware",  # Sets Content-Length, which keeps connections.
    "allauth.account.middleware.AccountMiddleware",  # allauth insists on it.
]
ROOT_URLCONF = "tests.benchmarks.bare_upload_urls"
