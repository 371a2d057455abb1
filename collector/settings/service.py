"""The database, files, jobs, pages and the API."""

import os
from pathlib import Path
from uuid import UUID

import dj_database_url

from collector import installation
from collector.jobs import lanes
from collector.settings.sign_in import API_AUTHENTICATION, SIGN_IN_APPS, SIGN_IN_MIDDLEWARE

PACKAGE_DIR = Path(__file__).resolve().parent.parent
DATA_DIR = installation.data_dir()
SECRET_KEY = os.environ.get("BATAO_SECRET_KEY") or installation.secret_key(DATA_DIR)
DEBUG = False

INSTALLED_APPS = [
    "collector.web",
    "collector.workflows.ingest.media",
    "collector.corpus",
    "collector.corpus.statistics",
    "collector.transcripts",
    "collector.transcripts.scoring",
    "collector.payouts",
    "collector.checks",
    "collector.recordings",
    "collector.campaigns",
    "collector.jobs",
    "collector.limits",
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
    "collector.web.operations.middleware.probes",
    "collector.web.operations.middleware.metrics",
    "django.middleware.security.SecurityMiddleware",
    "collector.web.middleware.content_policy",
    "collector.web.middleware.CompressText",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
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

if os.environ.get("DATABASE_URL"):
    DATABASES = {"default": dj_database_url.config(conn_max_age=600, conn_health_checks=True)}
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

# The address changes with the contents, so browsers keep assets for good and nothing is built.
ASSET_VERSION = installation.contents_digest(PACKAGE_DIR / "web" / "static")
STATIC_URL = f"/static/{ASSET_VERSION}/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_IMMUTABLE_FILE_TEST = "."

REDIS_URL = os.environ.get("REDIS_URL", "")
JOB_HANDLERS = {
    "fast_check": "collector.checks.fast_lane.check",
    "remake_working_copy": "collector.checks.remaking.remake_working_copy",
    "erase_files": "collector.workflows.deletion.erase_files",
    "note_withdrawal": "collector.workflows.departures.note_withdrawal",
    "drop_drafts": "collector.operations.drafts.drop_daily",
    "erase_traces": "collector.workflows.holders.erase_traces",
    "purge_expired": "collector.workflows.retention.purge_expired",
    "fetch_media": "collector.workflows.ingest.media.fetching.fetch",
    "drop_reupload": "collector.workflows.ingest.media.dropping.drop_reupload",
    "pool_import": "collector.workflows.pool_imports.work_on",
    "build_archive": "collector.corpus.storing.build_archive",
    "erase_archive": "collector.corpus.storing.erase_archive",
    "rule_change": "collector.workflows.rule_proposals.work_on",
    "deep_check": "collector.checks.deep.lane.check",
    "judge_picture": "collector.checks.deep.topics.judge_again",
    "match_voices": "collector.checks.deep.matching.match_voices",
    "check_again": "collector.checks.deep.asking.check_again",
    "draw_waveform": "collector.transcripts.waveforms.draw_ahead",
    "score_model": "collector.transcripts.scoring.hearing.work_on",
    "score_report": "collector.transcripts.scoring.reports.work_on",
    "statistics": "collector.corpus.statistics.snapshots.work_on",
}
# Once a day, for each row of the model.
JOB_DAILY = {"purge_expired": "campaigns.Campaign", "drop_drafts": "campaigns.Campaign"}
# Named here, as the handlers are, because recordings cannot import from the layer above.
AFTER_SETTLING = "collector.checks.deep.weighing.weigh"
JOB_BATCHES = {"deep_check": 8}
LANES = lanes.chosen()
LANE_LIMITS = lanes.limits()
# For campaigns that name no model. Empty means Batao's own choice.
WHISPER_MODEL = os.environ.get("BATAO_WHISPER_MODEL", "")
VOICE_MODEL = os.environ.get("BATAO_VOICE_MODEL", "")
JOB_WARM_UPS = {"fast": ["collector.checks.fast_lane.warm_up"]}
JOB_LEASE_S = lanes.lease_seconds()
JOB_MAX_ATTEMPTS = 5

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": API_AUTHENTICATION,
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["collector.api.parsers.SmallJSONParser"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "collector.api.errors.answer",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Batao",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {"TranscriptState": "collector.transcripts.models.Transcript.State"},
    "PATH_CONVERTER_OVERRIDES": {"any_uuid": UUID},
}

TIME_ZONE = os.environ.get("BATAO_TIME_ZONE", "UTC")
USE_TZ = True
