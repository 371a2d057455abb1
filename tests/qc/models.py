"""The models that tests need, fetched on first use."""

from importlib.util import find_spec

from qc.audio.analysis import warm_up
from qc.speech import sentence_embeddings, transcription, voices
from qc.weights import ModelUnavailable
from tests.support.needs import lacking


def vad_model():
    try:
        warm_up()
    except ModelUnavailable as error:
        lacking(str(error))


def whisper_model():
    """The name of the smallest Whisper, prepared."""
    try:
        transcription.prepare("openai/whisper-tiny")
    except ModelUnavailable as error:
        lacking(str(error))
    return "openai/whisper-tiny"


def sentence_model():
    try:
        sentence_embeddings.prepare()
    except ModelUnavailable as error:
        lacking(str(error))


def voice_models():
    try:
        voices.prepare(voices.DEFAULT_MODEL)
    except ModelUnavailable as error:
        lacking(str(error))


def train_extra():
    if not (find_spec("torch") and find_spec("transformers")):
        lacking("the extra `train` is not installed")
