"""Installations that are driven as an operator does, through the `batao` command."""

import json
import subprocess

from tests.support.needs import ROOT
from tests.support.server import BATAO, Server

# Every row as the ORM reads it, and every file's hash.
CONTENTS = """
import hashlib, json
from django.apps import apps
from django.conf import settings
from collector.core.storage import store

def plain(value):
    return bytes(value).hex() if isinstance(value, (bytes, memoryview)) else repr(value)

found = {"key": settings.SECRET_KEY}
for model in apps.get_models(include_auto_created=True):
    rows = model._base_manager.values_list()
    found[model._meta.label] = sorted(json.dumps(it, default=plain, sort_keys=True) for it in rows)
found["files"] = {
    it.name: hashlib.sha256(b"".join(store().chunks(it.name))).hexdigest() for it in store().walk()
}
print(json.dumps(found))
"""


class Installation(Server):
    def __init__(self, folder, **environment):
        folder.mkdir(exist_ok=True)
        super().__init__(folder, PYTHONPATH=str(ROOT), **environment)

    def batao(self, *arguments, status=0):
        done = subprocess.run(
            [BATAO, *map(str, arguments)], env=self.environment, capture_output=True, text=True
        )
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
        return done.stdout + done.stderr

    def contents(self):
        return json.loads(self.python(CONTENTS))
