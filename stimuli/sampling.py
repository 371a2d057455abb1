"""Orders pictures so that the first N, for any N, are a varied sample."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, zip_longest

from stimuli.subjects import Subject


def varied_order(subjects: Mapping[str, Subject]) -> list[str]:
    """Categories take turns, and so do the topics within each. The same on every machine."""
    groups: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name in shuffled(subjects):
        category, topic = subjects[name]
        groups[category][topic].append(name)
    return _in_turns(_in_turns(topics.values()) for topics in groups.values())


def shuffled(names: Iterable[str]) -> list[str]:
    """Neighbouring file names tend to be from one photographer and one day."""
    return sorted(names, key=lambda name: hashlib.blake2s(name.encode()).digest())


def _in_turns(queues: Iterable[list[str]]) -> list[str]:
    return [name for name in chain.from_iterable(zip_longest(*queues)) if name is not None]
