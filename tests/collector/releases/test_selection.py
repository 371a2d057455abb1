import pytest

from collector.checks.models import Draft, Estimate
from collector.core.refusals import Refusal
from collector.corpus.selection import Choice, choose
from collector.recordings import decisions
from collector.releases import building
from tests.support.factories import make_staff
from tests.support.releases import export, make_speaker, make_take, metadata


def test_only_accepted_audio_under_one_licence(campaign, speaker):
    kept = {make_take(speaker), make_take(speaker)}
    for status in ("pending", "held", "rejected"):
        make_take(speaker, status=status)
    for version, licence in [(2, ""), (3, "CC0")]:
        campaign.consent_versions.create(version=version, text="Yes.", release_licence=licence)
        last = make_take(speaker)
    chosen = choose(campaign, Choice())
    assert (set(chosen.recordings), chosen.licence) == (kept, "CC BY 4.0")
    assert dict(chosen.left_out) == {
        "not checked yet": 1,
        "held for review": 1,
        "rejected": 1,
        "under a consent that names no release licence": 1,
        "under another licence, CC0": 1,
    }
    assert list(choose(campaign, Choice(licence="CC0")).recordings) == [last]


@pytest.mark.parametrize("flag", ["wrong_language", "second_voice"])
def test_a_doubtful_take_waits_for_a_standing_decision(campaign, speaker, flag):
    take, reviewer = (
        make_take(speaker, checked_at=speaker.joined_at),
        make_staff(campaign, "reviewer"),
    )
    take.flags.create(name=flag, holds=False)
    assert choose(campaign, Choice()).left_out == [(f"flagged {flag} and not reviewed", 1)]
    assert list(choose(campaign, Choice(with_unreviewed=True)).recordings) == [take]
    decisions.decide(campaign, [take], reviewer, "accept")
    assert list(choose(campaign, Choice()).recordings) == [take]
    decisions.undo(campaign, take, reviewer)
    assert not choose(campaign, Choice()).recordings


@pytest.mark.parametrize(
    "choice",
    [
        Choice(without_flags=["noisy"]),
        Choice(min_quality=3),
        Choice(transcript="machine draft"),
        Choice(profile={"gender": ["female"]}),
        Choice(profile={"native_language": ["bengali", "hindi"]}),
    ],
)
def test_filters(campaign, speaker, choice):
    good, poor = (
        make_take(speaker, text="a dog"),
        make_take(make_speaker(campaign, "male", "tamil")),
    )
    Estimate.objects.create(recording=good, quality=3.5)
    poor.flags.create(name="noisy", holds=False)
    chosen = choose(campaign, choice)
    assert list(chosen.recordings) == [good]
    assert [count for _reason, count in chosen.left_out] == [1]


def test_an_import_goes_to_train_under_its_sources_licence(campaign, out):
    source = campaign.sources.create(name="Radio", licence="CC0", legal_basis="Public domain")
    make_take(None, campaign=campaign, source=source)
    assert export(campaign, out).licence == "CC0"
    assert [(row["split"], row["speaker_gender"]) for row in metadata(out)] == [
        ("train", "unknown")
    ]


def test_a_release_stays_as_it_was_frozen(campaign, speaker, out):
    make_take(speaker, text="first")
    release = export(campaign, out / "a")
    Draft.objects.update(text="second")
    make_take(speaker)
    again = building.add_archive(release, "wav", "whole", stored=False)
    building.write_folder(again, out / "b", lambda _done: None)
    assert (out / "a/SHA256SUMS").read_text() == (out / "b/SHA256SUMS").read_text()


def test_nothing_to_release_says_why(campaign, speaker, out):
    make_take(speaker)
    campaign.consent_versions.update(release_licence="")
    with pytest.raises(Refusal, match="1 under a consent that names no release licence"):
        export(campaign, out)
