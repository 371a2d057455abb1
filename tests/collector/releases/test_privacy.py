import gzip
import re
import struct

import pytest
from django.core.files.base import ContentFile

from collector.checks.models import Draft
from collector.core.storage import files
from collector.payouts.details import set_details
from collector.releases.layouts import LAYOUTS
from stimuli.models import Pool
from tests.support.factories import make_staff, make_team
from tests.support.releases import export, make_speaker, make_take, metadata, source_samples, wav_of


def tagged(wav, tag):
    info = b"INFOIART" + struct.pack("<I", len(tag)) + tag
    body = wav[8:36] + b"LIST" + struct.pack("<I", len(info)) + info + wav[36:]
    return b"RIFF" + struct.pack("<I", len(body)) + body


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_exported_byte_is_personal(campaign, out, layout):
    campaign.questions.append({"key": "phone", "label": "Phone", "required": False, "choices": []})
    campaign.save()
    user = make_staff(campaign, "volunteer", "secret.mail@example.org")
    team = make_team(campaign, "Secret Team", user)
    picture = Pool.objects.get().stimuli.create(kind="picture", name="1000092795.jpg")
    private = ["secret", "9876501234", "গোপন", "birth", "working/"]
    for _ in range(5):  # Enough that no value is hidden merely for being rare.
        speaker = make_speaker(
            campaign,
            name="Secret গোপন",
            birth_year=1987,
            answers={"phone": "9876501234"},
            user=user,
            team=team,
        )
        set_details(speaker, "upi", "Secret Holder", "secretupi@bank", "")
        take = make_take(speaker, text="a dog", device={"agent": "SecretPhone"}, stimulus=picture)
        wav = tagged(wav_of(source_samples(take)), b"Secret Artist!")
        files.save(take.working_name, ContentFile(wav))
        private += [form for id in (speaker.uuid, take.uuid) for form in (str(id), id.hex)]
    Draft.objects.update(model="/home/secret/whisper")
    export(campaign, out, layout)

    everything = b""
    for path in filter(lambda path: path.is_file(), out.rglob("*")):
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        everything += str(path.relative_to(out)).encode() + data.lower()
    assert b"1000092795" in everything
    assert (b"a dog" in everything) == (layout != "turns")
    assert not re.search(rb"(?<![0-9a-z.])1987(?![0-9a-z])", everything)
    assert [word for word in private if word.encode() in everything] == []


def test_a_value_that_fewer_than_five_hold_is_generalised(campaign, out):
    for language in ["bengali"] * 5 + ["santali"] * 4:
        speaker = make_speaker(campaign, native=language)
        make_take(speaker)
        make_take(speaker)
    export(campaign, out)
    assert {row["speaker_native_language"] for row in metadata(out)} == {"bengali", "generalised"}
    assert "santali" not in (out / "README.md").read_text().lower()
    decade = (speaker.joined_at.year - 2000 - (speaker.joined_at.month < 5)) // 10
    assert {row["speaker_age_band"] for row in metadata(out)} == {f"{decade}0-{decade}9"}
