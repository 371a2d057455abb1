from qc.audio.samples import RATE
from qc.duplicates import MemoryIndex
from tests.qc.sounds import fingerprint, take


def test_the_index_names_the_earliest_original(model):
    index = MemoryIndex()
    index.add("other", fingerprint(take(2)))
    index.add("part", fingerprint(take(1)[: 7 * RATE]))
    index.add("whole", fingerprint(take(1)))
    assert index.original_of(fingerprint(take(1))) == "part"
    assert index.original_of(fingerprint(take(3))) is None
