"""Keeps each trained model in storage as one tar, and unpacks it where it is to run."""

import shutil
import tarfile
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings
from django.core.files import File
from filelock import FileLock, Timeout

from collector.core.storage import files
from collector.jobs.leases import Lease
from collector.recognisers.models import TrainedModel

State = TrainedModel.State


def save(model: TrainedModel, folder: Path) -> None:
    """Store a folder as the model's tar, and leave its hash and size on `model`, unsaved."""
    with tempfile.TemporaryFile(dir=settings.DATA_DIR) as file:
        with tarfile.open(fileobj=file, mode="w") as tar:
            tar.add(folder, model.name, filter=_anonymous)
        model.size, model.sha256 = file.tell(), files.sha256(File(file))
        files.save(model.stored_name, File(file))


def unpacked(model: TrainedModel) -> Path:
    """Return this machine's copy of a ready model, fetching it first if need be."""
    copy = _copies() / model.sha256
    if not copy.is_dir():
        with _copies_lock():
            _remove_spare_copies()
            if not copy.is_dir():
                with (
                    files.reading_verified(model.stored_name, model.sha256) as file,
                    tarfile.open(fileobj=file) as tar,
                ):
                    # Debian 12's Python has no filters. The tar is our own, and its hash matches.
                    tar.extraction_filter = getattr(tarfile, "data_filter", None)
                    tar.extractall(_copies() / "unfinished")
                (_copies() / "unfinished").rename(copy)  # So that nobody sees half a model.
    return copy / model.name


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield an empty folder for one run of training, and remove what killed runs left."""
    _remove_spare_scratch()
    folder = _scratch() / uuid.uuid4().hex
    try:
        with FileLock(f"{folder}.lock"):
            folder.mkdir()
            yield folder
    finally:
        _remove_spare_scratch()


def tidy(lease: Lease) -> None:
    """Run the job that erases a model's files, once its training has ended or it is deleted."""
    erase_spare(TrainedModel.objects.get(pk=lease.job.subject))
    lease.finish()


def erase_spare(model: TrainedModel) -> None:
    """Erase the features and checkpoint of a model, and the model too unless it is ready."""
    if model.state != State.TRAINING:
        files.delete_folder(model.work_folder if model.state == State.READY else model.folder)
    _remove_spare_scratch()
    if model.state == State.DELETED:
        with _copies_lock():
            _remove_spare_copies()


def _scratch() -> Path:
    return Path(settings.DATA_DIR) / "training"


def _remove_spare_scratch() -> None:
    """Remove the scratch folders whose lock no process holds."""
    for folder in _scratch().glob("*/"):
        with suppress(Timeout), FileLock(f"{folder}.lock", blocking=False):
            shutil.rmtree(folder, ignore_errors=True)
            Path(f"{folder}.lock").unlink(missing_ok=True)


def _copies() -> Path:
    return Path(settings.DATA_DIR) / "unpacked-models"


def _copies_lock() -> FileLock:
    return FileLock(f"{_copies()}.lock")


def _remove_spare_copies() -> None:
    wanted = set(TrainedModel.objects.filter(state=State.READY).values_list("sha256", flat=True))
    for copy in _copies().glob("*"):
        if copy.name not in wanted:
            shutil.rmtree(copy)


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    """Leave out the server's account, and let whoever unpacks it read it."""
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    member.mode = 0o755 if member.isdir() else 0o644
    return member
