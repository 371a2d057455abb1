"""Draft transcripts on the operator's server, through the OpenAI transcription API.

Errors are shown to coordinators and logged, so none quotes the address, the key, an answer, or an
error of `requests`, which would hold them.
"""

import json
import os
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import numpy as np

from qc.audio.samples import RATE, Clip, Samples
from qc.audio.wav import wav_bytes
from qc.hub import FetchProgress
from qc.speech.languages import primary
from qc.speech.transcript import Transcript
from qc.speech.whisper.windows import windows
from qc.weights import ModelUnavailable

if TYPE_CHECKING:
    import requests

NAME = "server"
REFUSED = "refused"
PATH = "/audio/transcriptions"
TIMEOUTS_S = (10, 300)  # to connect, and to wait for an answer
MAX_ANSWER_BYTES = 1 << 20
CAN_BE_THE_AUDIO = (400, 413, 415, 422, 500)
SILENCE = np.zeros(RATE, np.int16)


class _Refused(ModelUnavailable):
    """An answer that either the audio or the settings could have caused."""


def check(model: str) -> None:
    _address()
    _key()


def is_ready(model: str) -> bool:
    try:
        check(model)
    except ModelUnavailable:
        return False
    return True


def prepare(model: str, progress: FetchProgress | None = None) -> None:
    check(model)


def transcribe(
    clips: Sequence[Clip], model: str, language: str | None, beat: Callable[[], None]
) -> list[Transcript]:
    """Send each window of speech. A clip that the server will not take gets the fault REFUSED."""
    import requests

    # `json` is the one format that every model gives: some refuse `verbose_json`.
    fields = {
        "model": os.environ.get("BATAO_TRANSCRIPTION_MODEL") or "whisper-1",
        "response_format": "json",
    }
    if len(code := primary(language or "")) == 2:  # The API takes only ISO 639-1.
        fields["language"] = code

    def draft(clip: Clip) -> Transcript:
        pieces = []
        for window in windows(clip):
            text = _text_unless_refused(session, fields, window.samples)
            beat()
            if text is None:
                return Transcript("", [], None, None, model, fault=REFUSED)
            if text:
                pieces.append([round(window.start_s, 2), round(window.end_s, 2), text])
        return Transcript(" ".join(str(piece[2]) for piece in pieces), pieces, None, None, model)

    with requests.Session() as session:
        return [draft(clip) for clip in clips]


def _text_unless_refused(
    session: "requests.Session", fields: dict[str, str], samples: Samples
) -> str | None:
    """Return None only if the server refuses this audio twice, and takes silence after each."""
    for _ in range(2):
        try:
            return _text(session, fields, samples)
        except _Refused:
            _text(session, fields, SILENCE)
    return None


def _text(session: "requests.Session", fields: dict[str, str], samples: Samples) -> str:
    import requests

    try:
        with session.post(
            _address(),
            data=fields,
            files={"file": ("audio.wav", wav_bytes(samples), "audio/wav")},
            auth=_authorise,  # A plain header would lose to a .netrc file.
            timeout=TIMEOUTS_S,
            allow_redirects=False,
            stream=True,
        ) as response:
            _check_status(response.status_code)
            answer = b""
            for chunk in response.iter_content(1 << 16):
                answer += chunk
                if len(answer) > MAX_ANSWER_BYTES:
                    raise _Refused("The transcription server's answer is over 1 MB.")
    except (OSError, ValueError) as why:
        causes: dict[type, str] = {
            requests.exceptions.SSLError: "has a certificate that cannot be trusted",
            requests.ReadTimeout: "did not answer in time",
        }
        cause = causes.get(type(why), "cannot be reached")
        raise ModelUnavailable(f"The transcription server {cause}.") from None
    try:
        # PostgreSQL cannot store a NUL, nor UTF-8 half a surrogate pair.
        text = re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", json.loads(answer)["text"])
    except (KeyError, TypeError, ValueError):
        raise _Refused(
            "The transcription server's answer is not JSON with a text. "
            "Check BATAO_TRANSCRIPTION_URL."
        ) from None
    return " ".join(text.split())


def _check_status(status: int) -> None:
    if status == 200:
        return
    if status in (401, 403):
        advice = "Check BATAO_TRANSCRIPTION_KEY"
    elif status in (408, 429) or status >= 500:
        advice = "It is busy, over its quota or failing"
    elif status < 400:
        advice = "Redirects are not followed, so set BATAO_TRANSCRIPTION_URL to the final address"
    else:
        advice = (
            "Check BATAO_TRANSCRIPTION_URL and BATAO_TRANSCRIPTION_MODEL, "
            "and that the model knows the campaign's language"
        )
    kind = _Refused if status in CAN_BE_THE_AUDIO else ModelUnavailable
    raise kind(f"The transcription server answered with status {status}. {advice}.")


def _authorise(request: "requests.PreparedRequest") -> "requests.PreparedRequest":
    if key := _key():
        request.headers["Authorization"] = f"Bearer {key}"
    return request


def _address() -> str:
    given = os.environ.get("BATAO_TRANSCRIPTION_URL", "").strip()
    if not given:
        raise ModelUnavailable(
            "This installation has no transcription server. "
            "Its operator names one in BATAO_TRANSCRIPTION_URL."
        )
    try:
        parts = urlsplit(given)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or parts.username:
        raise ModelUnavailable(
            "BATAO_TRANSCRIPTION_URL must be an http:// or https:// address, with no user name."
        )
    return parts._replace(path=parts.path.rstrip("/").removesuffix(PATH) + PATH).geturl()


def _key() -> str:
    key = os.environ.get("BATAO_TRANSCRIPTION_KEY", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ModelUnavailable("BATAO_TRANSCRIPTION_KEY holds a character that cannot be sent.")
    return key
