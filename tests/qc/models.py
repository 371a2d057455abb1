"""The models that tests need, fetched on first use."""

from qc.audio.analysis import warm_up
from qc.weights import ModelUnavailable
from tests.needs import lacking


def vad_model():
    try:
        warm_up()
    except ModelUnavailable as error:
        lacking(str(error))
