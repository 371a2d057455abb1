"""Find copies among files with indexes in memory, where there is no database."""

from collections import defaultdict
from collections.abc import Collection

from qc.audio.fingerprint import Fingerprint, candidates, overlap
from qc.audio.rhythm import Envelope, Rhythm
from qc.audio.rhythm_keys import find_copies, index_entries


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


class MemoryRhythmIndex:
    def __init__(self) -> None:
        self.names: list[str] = []
        self._envelopes: list[Envelope] = []
        self._by_key: defaultdict[int, list[tuple[int, int, int, int]]] = defaultdict(list)

    def add(self, name: str, rhythm: Rhythm) -> None:
        for key, frame, code in index_entries(rhythm).tolist():
            self._by_key[key].append((key, frame, code, len(self.names)))
        self.names.append(name)
        self._envelopes.append(rhythm.envelope())

    def original_of(self, rhythm: Rhythm) -> str | None:
        """Return the name of the earliest recording that has this one's rhythm."""
        found = find_copies(rhythm, self)
        return self.names[min(found)] if found else None

    def hits(self, keys: list[int]) -> list[tuple[int, int, int, int]]:
        return [hit for key in filter(self._by_key.__contains__, keys) for hit in self._by_key[key]]

    def envelopes(self, recordings: Collection[int]) -> dict[int, Envelope]:
        return {number: self._envelopes[number] for number in recordings}
