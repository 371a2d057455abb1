"""Settings come from the environment; with nothing set, Batao runs from one data folder."""

import os
from pathlib import Path

import dj_database_url
import platformdirs

DATA_DIR = Path(os.environ.get("BATAO_DATA_DIR") or platformdirs.user_data_dir("batao")).resolve()
DATA_DIR.mkdir(parents=True, exist_ok=True, mode=0o700)
SECRET_KEY = os.environ.get("BATAO_SECRET_KEY", "")
INSTALLED_APPS = ["stimuli"]
DATABASES = {"default": dj_database_url.config(default=f"sqlite:///{DATA_DIR / 'batao.sqlite3'}")}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
MEDIA_ROOT = DATA_DIR / "files"
USE_TZ = True
