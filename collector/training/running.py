"""Trains one model: freezes its examples, encodes them, learns, scores and stores the result.

Features and a checkpoint go to storage as they are made, so that any worker can resume the work.
"""

import json
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from django.core.files import File
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import QuerySet

from collector.checks import working_copies
from collector.checks.deep_lane import ModelOutage
from collector.core.refusals import Outage, Refusal
from collector.core.storage import files, store
from collector.jobs import queue
from collector.jobs.background import in_the_background
from collector.jobs.lanes import DEEP, HOUR
from collector.jobs.leases import Lease, LeaseLost
from collector.recognisers import model_files, recalls
from collector.recognisers.jobs import TIDY_MODEL
from collector.recognisers.models import Example, TrainedModel
from collector.training import examples, scores
from collector.training.jobs import TRAIN
from qc.training import methods
from qc.training.learner import Learner, NothingToLearn
from qc.training.spool import Spool
from qc.weights import ModelUnavailable

State, Stage = TrainedModel.State, TrainedModel.Stage
REPORT_EVERY_S = 1.0
CHECKPOINT_EVERY_S = 20.0
SHORTEST_TURN_S, LONGEST_TURN_S = 300.0, 6 * HOUR
OVERHEAD = 0.05  # The most of the time that goes on checkpoints, and on resuming.


class Ended(Exception):
    """The model is no longer training: someone stopped it, or a recall did."""


class GaveWay(Exception):
    """The run has saved its work, so that its worker can check the takes that wait."""


def train(lease: Lease, *, takes_turns: bool = True) -> None:
    """Run the job that trains a model, from wherever an earlier run stopped."""
    model = TrainedModel.objects.select_related("campaign").get(pk=lease.job.subject)
    try:
        if model.state == State.TRAINING:
            Run(model, lease, takes_turns).complete()
            return
    except GaveWay:
        with transaction.atomic():
            model.campaign.lock()
            lease.finish()
            queue.enqueue_next(TRAIN, model.pk)
        return
    except Ended:
        pass
    except ModelUnavailable as missing:
        raise ModelOutage("model", str(missing)) from missing
    except (Outage, LeaseLost, InterfaceError, OperationalError):
        raise
    except (Refusal, NothingToLearn) as why:
        _abandon(model, str(why))
    except Exception:
        if lease.job.attempts >= settings.JOB_MAX_ATTEMPTS:
            _abandon(model, "Training kept failing. The worker's log has the cause.")
        raise
    model.refresh_from_db()
    model_files.erase_spare(model)  # This run may have written after the tidying.
    lease.finish()


@transaction.atomic
def _abandon(model: TrainedModel, cause: str) -> None:
    model.campaign.lock()
    recalls.abandon(model, cause)


class Run:
    """One worker's turn at a model."""

    def __init__(self, model: TrainedModel, lease: Lease, takes_turns: bool) -> None:
        self.model, self.lease, self.takes_turns = model, lease, takes_turns
        self.method = methods.method_for(model.base, model.language, is_full=model.is_full)
        self.started = time.monotonic()
        self.resuming_s = 0.0
        self._reported_at = float("-inf")

    def complete(self) -> None:
        model = self.model
        with model_files.scratch_folder() as scratch, closing(Spool(scratch)) as spool:
            (out := scratch / "model").mkdir()
            in_the_background(partial(self.method.prepare, out), self.lease.extend)
            if not model.learnt:
                self._go_on()
                files.delete_folder(model.work_folder)  # A restore can give an id out again.
                model.learnt = examples.freeze(model, self.method.longest_s, self._go_on)
                self._row().update(learnt=model.learnt)
            self._encode(spool)
            self._learn(spool, scratch / "checkpoint", out)
            model.scores = scores.measure(model, out, partial(self._report, Stage.SCORING))
            (out / "training.json").write_text(json.dumps(self._card(), indent=2))
            self._go_on()  # Or a stalled run would overwrite the model that another has finished.
            model_files.save(model, out)
        with transaction.atomic():
            model.campaign.lock()
            self._go_on()
            made = {"scores": model.scores, "sha256": model.sha256, "size": model.size}
            self._row().update(state=State.READY, **made)
            model.examples.update(texts=[])
            queue.enqueue_next(TIDY_MODEL, model.pk)
            self.lease.finish()

    def _encode(self, spool: Spool) -> None:
        """Fill the spool with each example's features, computing those that storage lacks."""
        with files.storage_access():
            stored = {file.name for file in store().walk(self.model.work_folder)}
        pks = list(self.model.examples.order_by("recording").values_list("pk", flat=True))
        for done, pk in enumerate(pks):
            self._report(Stage.ENCODING, done / len(pks))
            found = Example.objects.select_related("recording__measurement").filter(pk=pk)
            if (example := found.first()) is None:
                raise Ended
            if example.features_name in stored:
                started = time.monotonic()
                with files.reading(example.features_name) as file:
                    for text in example.texts:
                        spool.append(np.load(file), self.method.spell(text))
                self.resuming_s += time.monotonic() - started
            else:
                self._encode_example(example, spool)
                if self._should_give_way():
                    raise GaveWay

    def _encode_example(self, example: Example, spool: Spool) -> None:
        clip = working_copies.load_clip(example.recording)
        with tempfile.TemporaryFile(dir=settings.DATA_DIR) as file:

            def encode(beat: Callable[[], None]) -> None:
                for (start, end), text in zip(example.spans, example.texts, strict=True):
                    features = self.method.encode(clip.part(start, end))
                    np.save(file, features)
                    spool.append(features, self.method.spell(text))
                    beat()

            in_the_background(encode, self.lease.extend)
            files.save(example.features_name, File(file))

    def _learn(self, spool: Spool, checkpoint: Path, out: Path) -> None:
        started = time.monotonic()
        learner = self.method.learner(spool)
        with files.storage_access():
            if store().exists(self.model.checkpoint_name):
                with checkpoint.open("wb") as file:
                    file.writelines(files.chunks(self.model.checkpoint_name))
                learner.resume(checkpoint)
        self.resuming_s += time.monotonic() - started
        save_at = time.monotonic() + CHECKPOINT_EVERY_S
        while learner.done < learner.total:
            self._report(Stage.LEARNING, learner.done / learner.total)
            in_the_background(partial(_learn_a_while, learner), self.lease.extend)
            gives_way, started = self._should_give_way(), time.monotonic()
            if gives_way or started > save_at or learner.done == learner.total:
                learner.save(checkpoint)
                with checkpoint.open("rb") as file:
                    files.save(self.model.checkpoint_name, File(file))
                took_s = time.monotonic() - started
                save_at = time.monotonic() + max(CHECKPOINT_EVERY_S, took_s / OVERHEAD)
            if gives_way:
                raise GaveWay
        in_the_background(lambda _: learner.export(out), self.lease.extend)

    def _should_give_way(self) -> bool:
        """Tell whether this turn has been long enough, and speakers' pay waits for the worker."""
        turn_s = time.monotonic() - self.started
        if not self.takes_turns:
            return False
        if turn_s > LONGEST_TURN_S:
            return True
        waiting = queue.due().filter(lane=DEEP, gives_way=False, error="")
        return turn_s >= max(SHORTEST_TURN_S, self.resuming_s / OVERHEAD) and waiting.exists()

    def _report(self, stage: str, share: float) -> None:
        """Keep the lease, and now and then store the progress. Raises Ended."""
        self.lease.extend()
        if stage != self.model.stage or time.monotonic() - self._reported_at > REPORT_EVERY_S:
            self.model.stage, self._reported_at = stage, time.monotonic()
            if not self._row().update(stage=stage, percent=int(100 * share)):
                raise Ended

    def _go_on(self) -> None:
        self.lease.extend()
        if not self._row().exists():
            raise Ended

    def _row(self) -> QuerySet[TrainedModel]:
        return TrainedModel.objects.filter(pk=self.model.pk, state=State.TRAINING)

    def _card(self) -> dict[str, Any]:
        """Return what goes out with the model about its making. It names nobody, and no folder."""
        model = self.model
        base = Path(model.base).name if Path(model.base).expanduser().is_dir() else model.base
        scored = model.scores and model.scores | {"recognisers": model.scores["recognisers"][:1]}
        return {"language": model.language, "base": base, "learnt": model.learnt, "scores": scored}


def _learn_a_while(learner: Learner, beat: Callable[[], None]) -> None:
    until = time.monotonic() + REPORT_EVERY_S
    while learner.done < learner.total and time.monotonic() < until:
        learner.step()
        beat()
