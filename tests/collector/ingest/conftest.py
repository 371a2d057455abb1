import json

import pytest
from click.testing import CliRunner

from collector.cli.main import main
from collector.ingest import layouts
from collector.ingest.items import Item

VILLAGE = [{"key": "village", "label": "Your village", "choices": []}]


@pytest.fixture
def read(tmp_path):
    """Writes files, and gives their layout, their items, and all that was reported."""

    def read(contents, chosen=""):
        for name, text in contents.items():
            (path := tmp_path / "corpus" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        layout, found = layouts.read(tmp_path / "corpus" / chosen, questions=VILLAGE)
        found = list(found)
        items = [each for each in found if isinstance(each, Item)]
        return layout, items, " | ".join(each.cause for each in found if each not in items)

    return read


@pytest.fixture
def ingest(campaign, monkeypatch):
    monkeypatch.setattr("collector.cli.ingest.open_database", lambda: None)

    def run(path, *options, fails=False):
        fixed = ["--campaign", campaign.slug, "--licence", "CC0-1.0", "--jobs", "1"]
        arguments = ["ingest", str(path), *fixed, *options]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert bool(result.exit_code) == fails, result.output
        return json.loads(result.stdout) if "--json" in options else result.output

    return run
