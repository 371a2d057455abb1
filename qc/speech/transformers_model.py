"""Draft transcripts with a transformers speech model, named `transformers:NAME_OR_FOLDER`."""

from collections.abc import Callable, Collection, Sequence
from statistics import fmean

from qc.audio.samples import Clip
from qc.hub import FetchProgress
from qc.speech import transformers_store as store
from qc.speech.languages import primary, whisper_code
from qc.speech.transcript import Transcript
from qc.speech.whisper.recogniser import threads
from qc.speech.whisper.windows import windows
from qc.weights import ModelUnavailable

PREFIX = "transformers:"
# ISO 639-3, as MMS and SeamlessM4T have it: the spoken language, never its macrolanguage.
THREE_LETTERS = {
    "as": "asm", "bn": "ben", "doi": "dgo", "en": "eng", "gu": "guj", "hi": "hin", "kn": "kan",
    "ks": "kas", "ml": "mal", "mr": "mar", "ne": "npi", "or": "ory", "pa": "pan", "sa": "san",
    "sd": "snd", "ta": "tam", "te": "tel", "ur": "urd",
}  # fmt: skip


def check(model: str) -> None:
    store.check(model.removeprefix(PREFIX))


def is_ready(model: str) -> bool:
    return store.is_ready(model.removeprefix(PREFIX))


def prepare(model: str, progress: FetchProgress | None = None) -> None:
    store.prepare(model.removeprefix(PREFIX), progress)


def transcribe(
    clips: Sequence[Clip], model: str, language: str | None, beat: Callable[[], None]
) -> list[Transcript]:
    """Transcribe the speech in each clip. Only a CTC model gives words and confidences."""
    from qc.speech.transformers_engine import load

    source = model.removeprefix(PREFIX)
    options = _language_options(source, language)
    adapter = options.pop("adapter", None)
    if adapter:
        store.prepare_adapter(source, adapter, lambda name, done, total: beat())
    engine = load(store.folder_of(source), adapter, threads())

    def draft(clip: Clip) -> Transcript:
        pieces, words = [], []
        for window in windows(clip):
            text, timed = engine.decode(window, options)
            beat()
            if text:
                pieces.append([round(window.start_s, 2), round(window.end_s, 2), text])
                words += timed
        confidence = round(fmean(word[3] for word in words), 3) if words else None
        text = " ".join(str(piece[2]) for piece in pieces)
        return Transcript(text, pieces, None, None, model, words, confidence)

    return [draft(clip) for clip in clips]


def _language_options(source: str, language: str | None) -> dict[str, str]:
    """Return how to ask for a language: by MMS's adapter, or an option of `generate`."""
    folder = store.folder_of(source)
    vocabulary = store.read_json(folder, "vocab.json")
    generation = store.read_json(folder, "generation_config.json")
    if isinstance(next(iter(vocabulary.values()), None), dict):  # one for each language
        return {"adapter": _code_among(vocabulary, source, language)}
    if targets := generation.get("text_decoder_lang_to_code_id"):  # SeamlessM4T
        return {"tgt_lang": _code_among(targets, source, language)}
    if (token := f"<|{whisper_code(language or '')}|>") in generation.get("lang_to_id", {}):
        return {"language": token, "task": "transcribe"}
    return {}


def _code_among(known: Collection[str], source: str, language: str | None) -> str:
    if not language:
        raise ModelUnavailable(f"The model {source} must be told the language.")
    code = THREE_LETTERS.get(primary(language), primary(language))
    # MMS adds the script where there are several: "urd-script_arabic".
    if found := min((each for each in known if primary(each) == code), default=None):
        return found
    raise ModelUnavailable(
        f"The model {source} has no language {code}. It knows them by their ISO 639-3 codes."
    )
