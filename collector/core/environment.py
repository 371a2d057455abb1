"""What an installation keeps for itself in its data folder."""

import hashlib
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs


def data_dir() -> Path:
    folder = Path(os.environ.get("BATAO_DATA_DIR") or platformdirs.user_data_dir("batao"))
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return folder.resolve()


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            # A link never replaces: of two processes starting at once, both get the first key.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text()


def contents_digest(*folders: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(file for folder in folders for file in folder.rglob("*") if file.is_file()):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:10]
