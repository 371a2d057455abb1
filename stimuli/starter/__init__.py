"""The pool that ships with Batao, so that a new installation has something to talk about."""

import csv
import hashlib
from pathlib import Path

from stimuli.models import Pool, Stimulus

HERE = Path(__file__).parent


def install_starter_pool() -> Pool:
    pool, _ = Pool.objects.get_or_create(name="starter")
    with (HERE / "questions.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            digest = hashlib.sha256(row["question"].encode()).hexdigest()
            defaults = {"text": row["question"], "category": row["category"], "digest": digest}
            pool.stimuli.get_or_create(
                kind=Stimulus.Kind.QUESTION, name=f"question-{digest[:12]}", defaults=defaults
            )
    return pool
