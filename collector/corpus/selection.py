"""Selects the recordings that a release holds, and says why each of the others is left out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.db.models import Case, Count, Exists, OuterRef, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact

from collector.campaigns import languages, questions
from collector.campaigns.models import Campaign
from collector.checks.jobs import DEEP_CHECK
from collector.checks.models import Turn
from collector.core.refusals import Refusal
from collector.corpus import allowlist, gold_speakers, licences, texts, unfinished_checks
from collector.recordings import decisions
from collector.recordings.models import Flag, Recording
from collector.review import objections
from collector.transcripts import gold_clips, held_out
from collector.transcripts.gold_clips import Passage
from qc.flags import NEED_REVIEW

# Only an import, which has no consent, is covered by its source.
LICENCE = Coalesce("consent__release_licence", "source__licence", Value(""))
UNFINISHED = "whose deep checks or copy search are unfinished"


@dataclass(frozen=True)
class Choice:
    """The filters that a coordinator sets for a release."""

    licence: str = ""  # Empty means the one that covers the most recordings.
    without_flags: list[str] = field(default_factory=list)
    min_quality: float | None = None
    transcript: str = ""
    profile: dict[str, list[str]] = field(default_factory=dict)
    with_unreviewed: bool = False
    gold: str = ""  # A gold set's name.
    with_unfinished: bool = False  # Keeps takes whose checks are unfinished.
    language: str = ""  # A code or a name. Empty means all of them together.


@dataclass(frozen=True)
class Chosen:
    """The selected recordings, their licence, and how many each reason left out."""

    campaign: Campaign
    recordings: QuerySet[Recording]
    count: int
    licence: str
    left_out: list[tuple[str, int]]
    waiting: QuerySet[Recording]  # Those left out as UNFINISHED.

    @property
    def unchecked(self) -> QuerySet[Recording]:
        """The selected recordings that go out with no finished deep check."""
        unfinished = unfinished_checks.waiting(self.campaign)
        return self.recordings.filter(unfinished | unfinished_checks.unchecked())


def check(campaign: Campaign, choice: Choice) -> None:
    """Refuse an unknown language, flag, state, gold set or answer, or a quality out of range."""
    languages.code_of(campaign, choice.language)
    if unknown := set(choice.without_flags) - set(allowlist.FLAGS):
        cause = f"“{min(unknown)}” is not a flag that a release can carry or be chosen by."
        raise Refusal("invalid", f"{cause} Use {', '.join(allowlist.FLAGS)}.")
    if choice.transcript and choice.transcript not in texts.IN_STATE:
        states = " or ".join(f"“{state}”" for state in texts.IN_STATE)
        raise Refusal("invalid", f"“{choice.transcript}” is not a transcript state. Use {states}.")
    if choice.min_quality is not None and not 1 <= choice.min_quality <= 5:
        raise Refusal("invalid", "Quality is a score from 1 to 5.")
    if choice.gold and choice.gold not in (names := held_out.gold_set_names(campaign)):
        advice = f"Use {', '.join(names)}." if names else "Draw one under Transcripts."
        raise Refusal("invalid", f"“{choice.gold}” is not a gold set. {advice}")
    known = questions.labels(campaign)
    for key, values in choice.profile.items():
        if not (allowed := [value for asked, value in known if asked == key]):
            keys = ", ".join(dict.fromkeys(asked for asked, _value in known))
            raise Refusal("invalid", f"“{key}” is not a profile question with choices. Use {keys}.")
        if unknown := set(values) - set(allowed):
            message = f"“{min(unknown)}” is not an answer to {key}. Use {', '.join(allowed)}."
            raise Refusal("invalid", message)


def choose(campaign: Campaign, choice: Choice) -> Chosen:
    """Select the accepted recordings that the choice allows.

    A recording that is left out is counted once, under the first reason that applies to it. Those
    in other languages are not counted.
    """
    code = languages.code_of(campaign, choice.language)
    spoken = campaign.recordings.filter(Q(language=code) if code else Q())
    by_status = dict(spoken.values_list("status").annotate(Count("pk")))
    left_out = [
        (reason, by_status.get(status, 0))
        for status, reason in [
            ("pending", "not checked yet"),
            ("held", "held for review"),
            ("rejected", "rejected"),
        ]
    ]
    kept = spoken.filter(status=Recording.Status.ACCEPTED).annotate(licence=LICENCE)
    spelt = dict(kept.values_list("licence").annotate(Count("pk")).order_by("licence"))
    left_out.append(("under a consent that names no release licence", spelt.pop("", 0)))
    known = licences.names(campaign)
    covered: Counter[str] = Counter()
    for spelling, count in spelt.items():
        covered[licences.name_among(known, spelling)] += count
    licence = licences.name_among(known, choice.licence) or max(
        covered, key=covered.__getitem__, default=""
    )
    count = covered.pop(licence, 0)
    left_out += [(f"under another licence, {other}", n) for other, n in covered.items()]
    kept = kept.filter(licence__in=[each for each in spelt if licences.same(each, licence)])
    waiting, conditions = kept.none(), list(_conditions(campaign, choice))
    lost = _first_failures(kept, [wanted for _reason, wanted in conditions])
    for place, (reason, wanted) in enumerate(conditions):
        if reason == UNFINISHED:
            waiting = kept.exclude(wanted)
        kept = kept.filter(wanted)
        left_out.append((reason, lost.get(place, 0)))
    left_out = [(why, n) for why, n in left_out if n > 0]
    return Chosen(campaign, kept, count - sum(lost.values()), licence, left_out, waiting)


def releasable(campaign: Campaign) -> QuerySet[Recording]:
    """Select the recordings that a release with no filters could hold, under any one licence."""
    accepted = campaign.recordings.filter(status=Recording.Status.ACCEPTED)
    kept = accepted.alias(licence=LICENCE).exclude(licence="")
    for _reason, wanted in _conditions(campaign, Choice()):
        kept = kept.filter(wanted)
    return kept


def parts(campaign: Campaign, choice: Choice) -> dict[int, list[Passage]]:
    """Return the parts to release of each recording that does not go out whole.

    Those are a gold set's clips, with the edges that scoring gives them.
    """
    if not choice.gold:
        return {}
    gold_set = campaign.gold_sets.get(name=choice.gold)
    verified, drawn = gold_clips.verified(gold_set), gold_clips.drawn(gold_set)
    wanted = verified if choice.transcript == texts.VERIFIED else drawn
    # A verified clip's neighbour moves with it, or it would get the segment that they share.
    begun = {clip.recording for clip in verified}
    clips = gold_clips.fitted_to_transcripts(clip for clip in wanted if clip.recording in begun)
    found = gold_clips.by_recording([*clips, *(it for it in wanted if it.recording not in begun)])
    return {clip.recording: found[clip.recording] for clip in drawn if clip.end_ms}


def _conditions(campaign: Campaign, choice: Choice) -> Iterator[tuple[str, Q]]:
    """Yield each condition for being kept, after the reason to give for those that fail it."""
    yield "from no known speaker or source", Q(speaker__isnull=False) | Q(source__isnull=False)
    yield "objected to in a second opinion", ~Q(pk__in=objections.recordings())
    if campaign.sources.exists():
        yield "media whose turns have not been found yet", ~_awaiting_turns()
    if choice.gold:
        clips = campaign.gold_sets.get(name=choice.gold).clips.values("recording")
        yield f"outside the gold set {choice.gold}", Q(pk__in=clips)
        yield "by someone since linked to a speaker in train", ~held_out.trained_on(campaign)
    if barred := gold_speakers.linked_to_train(campaign):
        yield "held out for a gold set, by someone since linked to train", ~Q(speaker__in=barred)
    for key, values in choice.profile.items():
        # The values go unnamed, since the datasheet would give a rare one away.
        yield f"outside the chosen {key}", questions.answer_filter(key, values)
    # Before the conditions that read what the checks find.
    if not choice.with_unfinished:
        yield UNFINISHED, ~unfinished_checks.waiting(campaign)
    if not choice.with_unreviewed:
        # Whoever decided a take before its flag was raised did not review that flag.
        since = {"recording": OuterRef("recording"), "pk__gt": OuterRef("after_decision")}
        unreviewed = Flag.objects.filter(~Exists(decisions.standing().filter(**since)))
        for name in allowlist.flags(NEED_REVIEW):
            flagged = Exists(unreviewed.filter(name=name, recording=OuterRef("pk")))
            # Two people have written down what was really read.
            is_mended = texts.IN_STATE[texts.VERIFIED] if name == "misread" else Q()
            yield f"flagged {name} and not reviewed", Q(~flagged) | is_mended
    for name in allowlist.flags(choice.without_flags):
        on_take = Flag.objects.filter(name=name, recording=OuterRef("pk"))
        on_speaker = Flag.objects.filter(name=name, recording=None, speaker=OuterRef("speaker"))
        yield f"flagged {name}", Q(~Exists(on_take), ~Exists(on_speaker))
    if choice.min_quality is not None:
        reason = f"with a quality under {choice.min_quality:g}, or no estimate"
        yield reason, Q(estimate__quality__gte=choice.min_quality)
    if choice.transcript:
        yield f"whose transcript is not “{choice.transcript}”", _in_state(campaign, choice)


def _first_failures(recordings: QuerySet[Recording], conditions: list[Q]) -> dict[int, int]:
    """Count the recordings that fail a condition, by the place of the first that they fail."""
    # Not `~wanted`, which misses a recording for which the condition is neither true nor false.
    met = (Case(When(wanted, then=1), default=0) for wanted in conditions)
    first = Case(*(When(Exact(each, 0), then=place) for place, each in enumerate(met)))
    counted = dict(recordings.values_list(first).annotate(Count("pk")).order_by())
    counted.pop(None, 0)
    return counted


def _in_state(campaign: Campaign, choice: Choice) -> Q:
    """Match the recordings whose text is in the chosen state. A gold set goes by its clips."""
    if not choice.gold:
        return texts.IN_STATE[choice.transcript]
    clips = gold_clips.verified(campaign.gold_sets.get(name=choice.gold))
    verified = Q(pk__in={clip.recording for clip in clips})
    if choice.transcript == texts.VERIFIED:
        return verified
    return ~verified & texts.IN_STATE[choice.transcript]


def _awaiting_turns() -> Q:
    """Match imported media that has no turns and no known speaker, and awaits its deep check."""
    waiting = unfinished_checks.has_unfinished(DEEP_CHECK)
    is_media = Q(source__media_id__gt="") | Q(origin__captions__gt="")
    has_turns = Exists(Turn.objects.filter(recording=OuterRef("pk")))
    return Q(is_media, waiting, ~has_turns, ~texts.IN_STATE[texts.VERIFIED], speaker=None)
