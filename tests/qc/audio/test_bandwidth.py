import pytest

from qc.audio.bandwidth import Bandwidth
from tests.qc.sounds import at_8_khz, load, measure, mu_law, silence, take, telephone_band
from tests.support.needs import shared


def test_the_missing_bands_are_found():
    assert Bandwidth.of(take(1)) == Bandwidth.of(silence(1)) == Bandwidth.of(take(1)[:9])
    assert Bandwidth.of(take(1)) == Bandwidth(narrow=False)
    assert Bandwidth.of(mu_law(take(1))) == Bandwidth(narrow=True)
    assert Bandwidth.of(telephone_band(take(1))) == Bandwidth(True, True, True)


@pytest.mark.parametrize("line", [at_8_khz, mu_law, telephone_band])
def test_telephone_bandwidth_costs_no_credit(model, line):
    clips = [load(path) for path in sorted((shared("speech") / "crowd04").glob("*.flac"))]
    narrow = sum(measure(line(clip)).voiced_s for clip in clips)
    assert narrow >= 0.95 * sum(measure(clip).voiced_s for clip in clips)
