"""Configures the apps, the database, static files, jobs and the API."""

import hashlib
import os
import sqlite3
from pathlib import Path
from uuid import UUID

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from collector.core import environment
from collector.jobs import lanes
from collector.settings.sign_in import API_AUTHENTICATION, SIGN_IN_APPS, SIGN_IN_MIDDLEWARE

PACKAGE_DIR = Path(__file__).resolve().parent.parent
DATA_DIR = environment.data_dir()
SECRET_KEY = os.environ.get("BATAO_SECRET_KEY") or environment.secret_key(DATA_DIR)
DEBUG = False

INSTALLED_APPS = [
    "collector.operations",
    "collector.console",
    "collector.recorder",
    "collector.recorder.sign_in",
    "collector.ingest",
    "collector.ingest.media",
    "collector.privacy",
    "collector.training",
    "collector.releases",
    "collector.statistics",
    "collector.transcripts",
    "collector.transcripts.scoring",
    "collector.listening",
    "collector.payouts",
    "collector.recognisers",
    "collector.review",
    "collector.checks",
    "collector.recordings",
    "collector.campaigns",
    "collector.jobs",
    "collector.core",
    "collector.core.limits",
    "collector.core.repeats",
    "collector.core.translations",
    "stimuli",
    "accounts",
    *SIGN_IN_APPS,
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
]
MIDDLEWARE = [
    "collector.operations.middleware.probes",
    "collector.operations.middleware.metrics",
    "collector.core.middleware.trim_assets",
    "django.middleware.security.SecurityMiddleware",
    "collector.core.middleware.content_policy",
    "collector.core.middleware.CompressText",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "collector.core.repeats.middleware.act_once",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "collector.core.language.ChooseLanguage",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    *SIGN_IN_MIDDLEWARE,
]
ROOT_URLCONF = "collector.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

if _url := environment.database_url():
    DATABASES = {"default": dj_database_url.parse(_url, conn_max_age=600, conn_health_checks=True)}
    if DATABASES["default"]["ENGINE"] == "django.db.backends.postgresql":
        DATABASES["default"]["ENGINE"] = "collector.core.postgresql"
elif sqlite3.sqlite_version_info < (3, 35):  # For RETURNING.
    raise ImproperlyConfigured(
        f"This Python has SQLite {sqlite3.sqlite_version}, and Batao needs 3.35 or later. "
        "Install a newer Python, or set DATABASE_URL."
    )
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": str(DATA_DIR / "batao.sqlite3"),
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                # A deferred transaction fails, rather than waits, when it meets another writer.
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                "init_command": (
                    "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON"
                ),
            },
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"


def _contents_digest(*folders: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(file for folder in folders for file in folder.rglob("*") if file.is_file()):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:10]


# The address changes with the contents, so browsers keep assets for good and nothing is built.
ASSET_VERSION = _contents_digest(*PACKAGE_DIR.glob("*/static"), *PACKAGE_DIR.glob("*/*/static"))
STATIC_URL = f"/static/{ASSET_VERSION}/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_IMMUTABLE_FILE_TEST = "."

REDIS_URL = environment.redis_url()
LANES = lanes.enabled()
LANE_LIMITS = lanes.limits()
# For campaigns that name no model. Empty means Batao's own choice.
WHISPER_MODEL = environment.whisper_model()
VOICE_MODEL = environment.voice_model()
JOB_LEASE_S = lanes.lease_seconds()
JOB_MAX_ATTEMPTS = 5

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": API_AUTHENTICATION,
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["collector.core.parsers.SmallJSONParser"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "collector.core.api.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Batao",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {"TranscriptState": "collector.transcripts.models.Transcript.State"},
    "PATH_CONVERTER_OVERRIDES": {"any_uuid": UUID, "recording": str, "speaker": str},
}

TIME_ZONE = environment.time_zone()
USE_TZ = True
