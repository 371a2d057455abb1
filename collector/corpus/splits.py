"""Puts people in train, dev and test. Plain functions, with no database."""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping

SHARES = {"train": 0.8, "dev": 0.1, "test": 0.1}
Stratum = tuple[str, str]  # Gender and native language.


def place(
    strata: Mapping[int, Stratum], earlier: Mapping[int, set[str]], gold: Collection[int] = ()
) -> dict[int, str]:
    """Each person stays where they were, or goes to train if that was in two splits.

    A newcomer goes to the split that is shortest of people like them. Whoever is in a gold set
    goes to test, even from train, unless they have only ever been in dev.
    """
    placed = {
        person: next(iter(splits)) if len(splits) == 1 else "train"
        for person, splits in earlier.items()
        if splits
    }
    for person in gold:
        if (person in strata or person in placed) and earlier.get(person) != {"dev"}:
            placed[person] = "test"
    counts: Counter[tuple[Hashable, str]] = Counter()
    for person in strata.keys() & placed.keys():
        counts.update((kind, placed[person]) for kind in _kinds(strata[person]))
    for person in [person for person in strata if person not in placed]:
        kinds = _kinds(strata[person])
        total = sum(counts[kind, split] for kind in kinds for split in SHARES) + len(kinds)
        shortfall = {
            split: share * total - sum(counts[kind, split] for kind in kinds)
            for split, share in SHARES.items()
        }
        placed[person] = max(shortfall, key=shortfall.__getitem__)
        counts.update((kind, placed[person]) for kind in kinds)
    return placed


def _kinds(stratum: Stratum) -> list[Hashable]:
    gender, language = stratum
    return ["anyone", ("gender", gender), ("language", language), ("both", gender, language)]
