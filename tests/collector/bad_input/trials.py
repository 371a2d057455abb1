"""Feeds bad files to the real commands, under the memory cap. For the tests and the benchmark."""

import json
import sys

from tests.collector.bad_input import bombs
from tests.collector.bad_input.capped import run_capped
from tests.stimuli.factories import folder_of
from tests.support.server import BATAO

# `batao stimuli import`, once for each file, with Django started only once.
IMPORT_EACH = """
import contextlib, sys
from collector.cli.main import main
for path in sys.argv[1:]:
    with contextlib.suppress(SystemExit):
        main(["stimuli", "import", path])
    print(end="\\f", flush=True)
"""


def check(*paths):
    """The outcome, and the report on each file."""
    outcome = run_capped([BATAO, "check", "--json", "--jobs", "1", *paths])
    reports = [json.loads(line) for line in outcome.output.splitlines() if line.startswith("{")]
    return outcome, reports


def import_bombs(names, folder, environment):
    """The outcome, and the files whose refusal names the cause."""
    folder_of(folder, {name: bombs.FILES[name][0]() for name in names})
    paths = [folder / name for name in names]
    outcome = run_capped([sys.executable, "-c", IMPORT_EACH, *paths], environment)
    said = dict(zip(names, outcome.output.split("\f"), strict=False))
    return outcome, {name for name, text in said.items() if bombs.FILES[name][1] in text}


def import_pictures(folder, environment):
    """The outcome, and the pictures that were refused for their size."""
    pictures = folder_of(folder, {name: make() for name, make in bombs.PICTURES.items()})
    outcome = run_capped([BATAO, "stimuli", "import", pictures], environment)
    # Pillow gives up on a text chunk that swells, in the way that it does on a damaged file.
    causes = dict.fromkeys(bombs.PICTURES, "it has too many pixels")
    causes["text.png"] = "the picture is damaged"
    return outcome, {name for name, cause in causes.items() if f"{name}: {cause}" in outcome.output}
