"""Download files from the Hugging Face hub with its own client.

The client sends HF_TOKEN or a saved login, trusts the system's certificates, and resumes a
transfer that breaks. It is imported only when there is something to download.
"""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CHUNK_BYTES = 1 << 20
TIMEOUT_S = 120  # A mirror may fetch a large file itself before it answers.
MOST_RESTARTS = 2
NEWEST = "main"

# A file's name, the bytes fetched so far, and its size (0 where that is not known).
FetchProgress = Callable[[str, int, int], None]


class NotOnHub(OSError):
    """The hub answered that it has no such file."""


@dataclass(frozen=True)
class OnHub:
    """A file in a repository on the hub. Its methods raise OSError for any failure."""

    repository: str
    revision: str  # a commit, unless a user named the model and its commit is not known
    path: str
    timeout_s: float = TIMEOUT_S  # for the hub's first answer

    def download(self, target: Path, progress: FetchProgress | None = None) -> None:
        """Save the file as `target`, and nothing in the client's own cache."""
        with _client() as client, tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            fetched = client.hf_hub_download(
                self.repository,
                self.path,
                revision=self.revision,
                endpoint=_mirror(),
                token=_token(client),
                etag_timeout=self.timeout_s,
                local_dir=scratch,
                # Without this, an unreachable hub is retried for longer than a job's lease, and
                # a damaged copy in the client's cache is handed back every time.
                force_download=True,
                tqdm_class=_progress_bar(target.name, progress),
            )
            Path(fetched).replace(target)

    def commit(self) -> str:
        """Ask the hub which commit the revision names now."""
        with _client() as client:
            url = client.hf_hub_url(
                self.repository, self.path, revision=self.revision, endpoint=_mirror()
            )
            found = client.get_hf_file_metadata(
                url, token=_token(client), timeout=self.timeout_s, endpoint=_mirror()
            )
            return found.commit_hash or self.revision

    def __str__(self) -> str:
        return f"{self.path} from {self.repository} at {self.revision} on Hugging Face"


def _mirror() -> str | None:
    return os.environ.get("HF_ENDPOINT", "").rstrip("/") or None


def _token(client: Any) -> bool | None:
    """Leave the token to the client, or send none where a closed home folder would stop it."""
    try:
        client.get_token()
    except OSError:
        return False
    return None


@contextmanager
def _client() -> Iterator[Any]:
    """Import the client, and turn whatever it raises into an OSError with a short reason."""
    if not _mirror():
        os.environ.pop("HF_ENDPOINT", None)  # The client would take an empty one for an address.
    import huggingface_hub
    from huggingface_hub import constants
    from huggingface_hub.utils import logging

    # Progress keeps a job's lease. In the client's 10 MB steps, a slow line would lose it.
    constants.DOWNLOAD_CHUNK_SIZE = CHUNK_BYTES
    constants.HF_HUB_DOWNLOAD_TIMEOUT = TIMEOUT_S
    constants.HF_HUB_DISABLE_XET = True  # Its transfers need to write in the home folder.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    logging.set_verbosity_error()  # Its warnings quote signed addresses.
    try:
        yield huggingface_hub
    except Exception as error:  # Its errors share no narrower base class.
        raise _explain(error) from error


def _explain(error: BaseException) -> OSError:
    from huggingface_hub.errors import HfHubHTTPError

    if isinstance(error, ValueError) and error.__cause__:
        error = error.__cause__  # "Force download failed" wraps the real reason.
    if not isinstance(error, HfHubHTTPError):
        return OSError(str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__)
    # The client's own text runs to several lines, and can quote a signed address.
    status = error.response.status_code
    if status == 404:
        return NotOnHub("the hub has no such model or file")
    if status in (401, 403):
        return OSError(
            f"the hub refused access ({status}). If the model is private or gated, accept its "
            "terms and set HF_TOKEN to a valid token"
        )
    return OSError(f"the hub answered with error {status}")


def _progress_bar(name: str, progress: FetchProgress | None) -> type:
    """Return a class of progress bar that draws nothing and calls `progress`."""
    from huggingface_hub.utils import tqdm

    class Bar(tqdm):
        restarts = 0

        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})

        def update(self, n: int = 1) -> None:
            # The client goes back when a server cannot resume, and would do so for ever.
            self.restarts += n < 0
            if self.restarts > MOST_RESTARTS:
                raise OSError("the transfer keeps breaking, and the server cannot resume it")
            self.n += n
            if progress:
                progress(name, int(self.n), int(self.total or 0))

    return Bar
