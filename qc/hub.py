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

    def download(self, target: Path, progress: FetchProgress | None = None) -> None:
        """Save the file as `target`, and nothing in the client's own cache."""
        with _client() as client, tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            fetched = client.hf_hub_download(
                self.repository,
                self.path,
                revision=self.revision,
                endpoint=_mirror(),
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
            return client.get_hf_file_metadata(url, endpoint=_mirror()).commit_hash or self.revision

    def __str__(self) -> str:
        return f"{self.path} from {self.repository} at {self.revision} on Hugging Face"


def _mirror() -> str | None:
    return os.environ.get("HF_ENDPOINT", "").rstrip("/") or None


@contextmanager
def _client() -> Iterator[Any]:
    """Import the client, and turn whatever it raises into an OSError with a short reason."""
    if not _mirror():
        os.environ.pop("HF_ENDPOINT", None)  # The client would take an empty one for an address.
    import huggingface_hub.constants

    # Progress keeps a job's lease. In the client's 10 MB steps, a slow line would lose it.
    huggingface_hub.constants.DOWNLOAD_CHUNK_SIZE = CHUNK_BYTES
    try:
        yield huggingface_hub
    except Exception as error:  # Its HTTP and Xet errors share no narrower base class.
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
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})

        def update(self, n: float | None = 1) -> None:
            self.n += n
            if progress:
                progress(name, int(self.n), int(self.total or 0))

        # With these two, a Xet download uses one bar, and reports while its writing lags behind.
        def update_transfer(self, n: int) -> None:
            if self.n != self.total:
                self.update(0)

        def set_transfer_postfix_str(self, text: str, refresh: bool = True) -> None:
            pass

    return Bar
