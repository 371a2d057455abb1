"""A schemathesis hook: puts ids that exist into most requests, so that they get past a 404."""

import json
import os
import random

import schemathesis

from tests.support.clips import speech

WORLD = json.loads(os.environ["FUZZED_WORLD"])
chance = random.Random(0)


def mostly(real, generated, share=0.75):
    return real if chance.random() < share else generated


@schemathesis.hook
def before_call(context, case, kwargs):
    ids, token = WORLD["path"], WORLD["token"]
    # These would end the run's own speaker, role or sign-in, and all that follows would be refused.
    if case.path.endswith("/withdrawal") or case.method.upper() == "DELETE":
        ids, token = ids | WORLD["spare"], WORLD["spare_token"]
    if case.path.endswith("/session"):
        token = WORLD["session_token"]
    case.headers["Authorization"] = f"Bearer {token}"
    if case.method.upper() == "PUT" and "uuid" in case.path_parameters:
        ids = ids | {"uuid": case.path_parameters["uuid"]}
        if isinstance(case.body, dict) and "audio" in case.body:
            case.body["audio"] = mostly(speech(2), case.body["audio"])
    for name, generated in case.path_parameters.items():
        case.path_parameters[name] = mostly(ids[name], generated, 0.9)
    if isinstance(case.body, dict):
        for name in sorted(case.body.keys() & WORLD["body"].keys()):
            case.body[name] = mostly(WORLD["body"][name], case.body[name])
