from qc.speech import voices
from qc.weights import ModelUnavailable
from tests.needs import lacking


def voice_models():
    try:
        voices.prepare(voices.DEFAULT_MODEL)
    except ModelUnavailable as error:
        lacking(str(error))
