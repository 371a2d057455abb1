"""Installs the pool that ships with Batao, so that a new installation has stimuli."""

from pathlib import Path

from stimuli.importing import import_stimuli
from stimuli.models import Pool

HERE = Path(__file__).parent


def install_starter_pool() -> Pool:
    pool, _ = Pool.objects.get_or_create(name="starter")
    import_stimuli(HERE / "pictures", pool)
    import_stimuli(HERE / "questions.csv", pool)
    return pool
