"""Takes a new installation from nothing to a downloaded release, with only a coordinator's token.

    BATAO_URL=http://localhost:8000 BATAO_TOKEN=... python token_to_release.py TAKE...

Each TAKE is an audio file of speech. Here the script sends them, as a speaker's phone would.
"""

import os
import sys
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import requests

API, TOKEN = f"{os.environ['BATAO_URL']}/api/v1", os.environ["BATAO_TOKEN"]
PILOT = "campaigns/pilot"
SETTINGS = {
    "slug": "pilot",
    "languages": ["hi"],
    "questions": [{"key": "district", "choices": ["Gaya", "Patna"]}],
    "consent": {"text": "We keep and publish your voice.", "licence": "CC-BY-4.0"},
    "pay": {"required_s": 10},
}
QUESTIONS = "आज आपने क्या खाया?\nअपने गाँव के बारे में बताइए।\nआप काम पर कैसे जाते हैं?"


def call(method: str, path: str, token: str = TOKEN, **options: Any) -> requests.Response:
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    response = requests.request(method, f"{API}/{path}", headers=headers, timeout=60, **options)
    if not response.ok:
        sys.exit(f"{method} {path}: {response.text}")
    return response


def wait_for(path: str, is_done: Callable[[Any], Any]) -> Any:
    while not is_done(answer := call("GET", path).json()):
        time.sleep(0.5)
    return answer


# Make the campaign, give it questions to answer, and open it.
call("POST", "campaigns", json=SETTINGS)
upload = call("POST", f"{PILOT}/imports", files={"source": ("questions.txt", QUESTIONS)}).json()
print(wait_for(f"{PILOT}/imports/{upload['id']}", lambda it: it["outcome"])["outcome"])
call("PATCH", f"{PILOT}/settings", json={"state": "open"})

# A speaker joins, and answers. Their phone has a token of its own.
profile = {"name": "Test", "birth_year": 1990, "birth_month": 1, "gender": "undisclosed"}
profile |= {"answers": {"district": "gaya"}, "consent_version": 1}
speaker = call("POST", f"{PILOT}/speakers", token="", json=profile).json()
own = f"speakers/{speaker['id']}"
stimuli = call("GET", f"{own}/stimuli", speaker["token"]).json()
for take, stimulus in zip(sys.argv[1:], stimuli, strict=False):
    form = {"data": {"stimulus": stimulus["id"]}, "files": {"audio": Path(take).read_bytes()}}
    call("PUT", f"{own}/recordings/{uuid.uuid4()}", speaker["token"], **form)

# Wait for the checks. Where the deep ones cannot run, go on without: the datasheet will say so.
checks = wait_for(
    f"{PILOT}/unfinished-checks",
    lambda it: not it["pending"] and (not it["unfinished"] or it["obstacles"]),
)
print(*checks["obstacles"], sep="\n")
for each in call("GET", f"{PILOT}/speakers/all").json()["results"]:
    print(f"{each['pseudonym']} has {each['credited_s']:.0f} s")

# Release the accepted audio, and download it.
wanted = {"layout": "huggingface", "with_unfinished": bool(checks["obstacles"])}
release = f"{PILOT}/releases/{call('POST', f'{PILOT}/releases', json=wanted).json()['number']}"
ended = wait_for(release, lambda it: it["archives"][0]["state"] in ("ready", "failed"))
[archive] = ended["archives"]
if archive["error"]:
    sys.exit(archive["error"])
with Path(f"{archive['name']}.tar").open("wb") as tar:
    tar.writelines(
        call("GET", f"{release}/archives/{archive['id']}", stream=True).iter_content(2**20)
    )
print(f"Saved {tar.name}")
