"""Find copies among files with a fingerprint index in memory, where there is no database."""

from collections import defaultdict

from qc.audio.fingerprint import Fingerprint, candidates, overlap


class MemoryIndex:
    def __init__(self) -> None:
        self._recordings: list[tuple[str, Fingerprint]] = []
        self._by_key: defaultdict[int, list[int]] = defaultdict(list)

    def add(self, name: str, fingerprint: Fingerprint) -> None:
        for key in fingerprint.index_keys():
            self._by_key[key].append(len(self._recordings))
        self._recordings.append((name, fingerprint))

    def original_of(self, fingerprint: Fingerprint) -> str | None:
        """Return the name of the earliest recording that shares audio with this one."""
        probes = fingerprint.probe_keys()
        hits = [(key, number) for key in probes for number in self._by_key.get(key, ())]
        for number in sorted(candidates(hits)):
            name, earlier = self._recordings[number]
            if overlap(fingerprint, earlier):
                return name
        return None
