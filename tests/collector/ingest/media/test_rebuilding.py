"""`batao rebuild`, with real yt-dlp against a site on loopback."""

import json

import pytest
from click.testing import CliRunner

from collector.campaigns.models import Campaign
from collector.cli import rebuild
from collector.jobs.models import Job
from collector.releases import building
from tests.collector.ingest.media.site import encoded, player, samples
from tests.collector.ingest.media.test_fetching import add, site, work  # noqa: F401
from tests.support.releases import export, json_lines, make_video, samples_in

pytestmark = pytest.mark.django_db


def run(release, out, *options):
    arguments = [str(release), "--out", str(out), "--pause", "0", *options]
    return CliRunner().invoke(rebuild.command, arguments, catch_exceptions=False)


def wavs(folder):
    return {path.stem.partition("_")[0]: path.read_bytes() for path in folder.rglob("*.wav")}


def test_it_gives_the_audio_that_the_release_left_out(add, site, tmp_path):  # noqa: F811
    """Two videos on one page, a stream, and a personal span."""
    for name, take in ("a", 1), ("b", 2):
        site.video(name, take)
    add(site.page("both", *(player(f"/{n}.webm", f"/{n}.vtt") for n in "ab")), site.hls("c", 3))
    work()
    Job.objects.update(state="done")  # The deep checks, which would find turns.
    release = export(Campaign.objects.get(), tmp_path / "first", "turns", with_unfinished=True)
    item = release.items.order_by("recording").first()
    item.content["silenced"] = [[1, 2]]
    item.save()
    for audio in ("owned", "all"):
        archive = building.add_archive(release, "wav", "pieces", audio=audio, stored=False)
        building.write_folder(archive, tmp_path / audio, lambda _done: None)
    ids, out, expected = tmp_path / "owned", tmp_path / "out", wavs(tmp_path / "all")
    assert (len(expected) >= 3, wavs(ids)) == (True, {})

    site.requests.clear()
    assert run(ids, out, "--dry-run").output.count(site.url) == 3
    assert (site.requests, out.exists()) == ([], False)
    whole = site.files["/b.webm"]
    site.files["/b.webm"] = encoded(samples(2)[:16_000], "adts")
    partly = run(ids, out)
    assert (partly.exit_code, "so it has been changed" in partly.output) == (1, True)
    site.files["/b.webm"] = whole
    assert run(ids, out).exit_code == 0
    assert wavs(out).keys() == expected.keys()
    for name, wav in wavs(out).items():  # A release knows a recording's end to the millisecond.
        shorter, longer = sorted(map(samples_in, [wav, expected[name]]), key=len)
        assert (longer.startswith(shorter), len(longer) - len(shorter) <= 32) == (True, True)
    rows = json_lines(out / "rebuilt.jsonl")
    assert {row["id"]: (out / row["file"]).read_bytes() for row in rows} == wavs(out)

    # A later revision's lists, put in place of this one's.
    marked, gone = sorted({row["recording"] for row in rows})[1:]
    (ids / "withdrawn.txt").write_text(f"{marked}\n{gone}\n")
    recall = {"recording": marked, "action": "replace", "spans": [[0, 60]]}
    (ids / "recalls.jsonl").write_text(json.dumps(recall))
    (unlisted := out / f"audio/s{0:012}-{marked}-9999_0.wav").touch()
    site.requests.clear()
    assert (run(ids, out).exit_code, site.requests) == (0, [])
    assert (list(out.rglob(f"*{gone}*")), unlisted.exists()) == ([], False)
    assert "Name another folder" in run(ids, ids).output
    silenced = [row for row in json_lines(out / "rebuilt.jsonl") if row["recording"] == marked]
    assert {(row["text"], any((out / row["file"]).read_bytes()[44:])) for row in silenced} == {
        ("", False)
    }


def test_a_clip_of_another_form_or_revision_is_not_taken_for_it(add, site, tmp_path):  # noqa: F811
    """Both can give one id to another stretch of the same length."""
    add(site.hls("c", 3))
    work()
    Job.objects.update(state="done")
    export(Campaign.objects.get(), ids := tmp_path / "ids", "turns", with_unfinished=True)
    [row], out, heard = json_lines(ids / "clips.jsonl"), tmp_path / "out", []
    for start_s, length_s in (0, 2), (0, 1), (1, 1):
        moved = row | {"recording_start_s": start_s, "duration_s": length_s}
        (ids / "clips.jsonl").write_text(json.dumps(moved))
        assert run(ids, out).exit_code == 0
        heard.append(samples_in((out / json_lines(out / "rebuilt.jsonl")[0]["file"]).read_bytes()))
    assert heard[0] == heard[1] + heard[2]


@pytest.fixture
def listed(campaign, site, tmp_path):  # noqa: F811
    for name in "ab":
        make_video(campaign, name, [[0, 1, "hello", "0"]], 1, address=f"{site.url}/{name}.html")
    export(campaign, tmp_path / "ids", "sstt")
    return tmp_path / "ids"


def test_a_site_that_asks_for_fewer_requests_gets_no_more(listed, site, tmp_path):  # noqa: F811
    site.refusals = {"/a.html": [429], "/b.html": [429]}
    result = run(listed, tmp_path / "out")
    assert (result.exit_code, len(site.requests)) == (1, 1)
    assert result.output.count("asks for fewer requests") == 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"id": "../../elsewhere"}, "Line 1 of clips.jsonl is not as Batao writes it"),
        ({"duration_s": -1}, "is not as Batao writes it"),
        ({"source_address": "a.webm"}, "must start with http"),
        ({"source_address": ""}, "Clips with no address"),
        ({"file": "audio/a.wav"}, "none needs rebuilding"),
    ],
)
def test_a_bad_row_names_its_cause(listed, site, tmp_path, change, cause):  # noqa: F811
    row = json_lines(listed / "clips.jsonl")[0] | change
    (listed / "clips.jsonl").write_text(json.dumps(row))
    result = run(listed, tmp_path / "out")
    assert (result.exit_code, site.requests, wavs(tmp_path / "out")) == (1, [], {})
    assert cause in result.output


def test_another_folder_is_refused(tmp_path):
    assert "is not a release's folder" in run(tmp_path, tmp_path / "out").output
