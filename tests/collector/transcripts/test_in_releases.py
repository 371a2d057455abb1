import json
import tarfile

from collector.core.storage import files
from tests.support.factories import run_jobs
from tests.support.releases import export, finished_archive, make_take, samples_in, source_samples
from tests.support.transcripts import change, document, segment, verify

MARKED = (segment(0, 0, 1500, "a dog runs"), segment(1, 1500, 2500, "five five", 1, personal=True))


def silenced(take):
    samples = source_samples(take)
    return samples[:48_000] + bytes(32_000) + samples[80_000:]


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*.*"))


def test_verified_text_and_speakers_replace_the_machines(campaign, take, writer, checker, tmp_path):
    make_take(take.speaker, text="only a draft")
    together = (
        segment(0, 0, 3000, "yes  so"),
        segment(1, 0, 3000, "no", 1),
        segment(2, 5, 9, "oh", 1),
    )
    verify(take, writer, checker, *together)
    export(campaign, tmp_path / "out", "sstt", transcript="verified")
    [clip] = [json.loads(path.read_text()) for path in tmp_path.glob("out/sstt/*")]
    assert (clip["text"], clip["text_state"]) == ("yes so no oh", "verified")
    assert [each["speaker"] for each in clip["segments"]] == ["0", "1", "1"]
    assert export(campaign, tmp_path / "drafts", transcript="machine draft").items.count() == 1


def test_a_personal_span_is_silent_and_wordless(campaign, take, writer, checker, tmp_path):
    verify(take, writer, checker, *MARKED)
    export(campaign, tmp_path / "out", "sstt")
    [audio] = tmp_path.glob("out/audio/*.wav")
    assert samples_in(audio.read_bytes()) == silenced(take)
    assert b"a dog runs [personal]" in everything_in(tmp_path / "out")
    assert b"five" not in everything_in(tmp_path / "out")


def test_a_mark_counts_before_anyone_approves_it(campaign, take, transcript, writer, tmp_path):
    change(transcript, writer, "edit", document(*MARKED))
    export(campaign, tmp_path / "out", transcript="none")
    [audio] = tmp_path.glob("out/**/*.wav")
    assert samples_in(audio.read_bytes()) == silenced(take)
    assert b"five" not in everything_in(tmp_path / "out")


def test_an_earlier_release_is_revised(campaign, take, transcript, writer):
    old = finished_archive(campaign)
    change(transcript, writer, "submit", document(*MARKED))
    run_jobs()
    new = old.release.archives.get(state="ready")
    assert new.version == "1.1"
    with files.reading(new.stored_name) as file, tarfile.open(fileobj=file) as tar:
        contents = {member.name: tar.extractfile(member).read() for member in tar}
    [audio] = [data for name, data in contents.items() if name.endswith(".wav")]
    assert samples_in(audio) == silenced(take)
    assert b"five" not in b"".join(contents.values())
