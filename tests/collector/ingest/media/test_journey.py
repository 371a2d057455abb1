"""From a sheet to an SSTT release with the real command, which is killed on the way."""

import json
import subprocess

import pytest

from tests.collector.ingest.media.site import MediaSite, said
from tests.qc.models import voice_models
from tests.support.server import BATAO, Server, until

CAMPAIGN = """
from collector.cli.database import open_database
from collector.campaigns.configuration import create_campaign
open_database()
create_campaign("tv", "TV", {"text": "I agree."})
"""


@pytest.mark.long
def test_a_killed_run_resumes_and_leads_to_a_release(tmp_path, vad, migrated_folder):
    voice_models()
    # Never started: the command does the work.
    lab = Server(tmp_path, BATAO_LEASE_SECONDS="3", BATAO_LANES="slow,deep")
    lab.starting_from(migrated_folder).python(CAMPAIGN)

    def batao(*arguments):
        how = {"env": lab.environment, "cwd": tmp_path, "text": True, "timeout": 120}
        return subprocess.run([BATAO, *arguments], capture_output=True, **how)

    def export(name):
        done = batao("export", "tv", "--format", "sstt", "--out", name)
        assert done.returncode == 0, done.stderr
        return [json.loads(path.read_text()) for path in (tmp_path / name).rglob("sstt/*.json")]

    with MediaSite() as site:
        first, slow = site.video("first", 1), site.video("slow", 2)
        silent, foreign = site.video("silent", 3, language=None), site.video("bn", 4, language="bn")
        feed = site.feed("channel", [first, f"{site.url}/gone.html", silent, foreign, slow])
        rows = [f"{feed},news", f"{site.hls('stream', 5)},drama", f"{first}#again,news"]
        (tmp_path / "list.csv").write_text("\n".join(["source,domain", *rows]))
        add = ["media", "add", "list.csv", "--campaign", "tv", "--licence", "CC0-1.0", "--owned"]
        add += ["--pause", "0"]
        site.stalls.add("/slow.webm")

        no_deep_lane = lab.environment | {"BATAO_LANES": "slow"}
        with subprocess.Popen([BATAO, *add], env=no_deep_lane, cwd=tmp_path) as killed:
            try:
                assert site.stalled.wait(90)
                parts = lab.data / "downloads"
                until(lambda: any(it.stat().st_size for it in parts.rglob("*.part")), "a part")
            finally:
                killed.kill()
        until(lambda: not lab.workers("slow"), "its worker to go")
        lab.sql("DELETE FROM jobs_heartbeat")  # In place of the 40 s in which it would lapse.
        resumed = batao(*add)

    assert "1 listed, 3 added, 2 skipped, 1 duplicate, 1 failed" in resumed.stdout, resumed.stderr
    assert "gone.html" in resumed.stdout
    assert "404" in resumed.stdout
    assert [start > 0 for _, start in site.asked_for("/slow.webm")] == [False, True]
    assert len(site.asked_for("/first.webm")) == 1
    assert not site.asked_for("/silent.webm") + site.asked_for("/bn.webm")

    released = export("one")
    assert all(it["speaker"] for clip in released for it in clip["segments"])
    texts = [" ".join(it["text"] for it in clip["segments"]) for clip in released]
    assert sorted(texts) == sorted(said(take) for take in (1, 2, 5))

    [(media_id,)] = lab.sql("SELECT media_id FROM recordings_source WHERE address = ?", slow)
    assert batao("media", "remove", media_id).returncode == 0
    assert len(export("two")) == 2
    assert media_id in next((tmp_path / "two").rglob("withdrawn.txt")).read_text()
