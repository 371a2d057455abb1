"""Finds takes that were read from a script: the same words as another speaker's earlier take.

A take is compared with a fixed number of others, so the cost does not grow with the campaign. They
are the nearest in order of arrival among the takes in its language: those of its stimulus, of its
team and of its campaign, and those already noted, which keeps a known script in view.
"""

from collector.checks.topics import takes_of
from collector.core.translations import catalogues
from collector.recordings.models import Flag, Recording, set_flag
from qc.rules import Finding
from qc.speech.same_words import recited, same_words
from stimuli.translations import in_every_language

FLAG = "same_words"
NEAREST = 100  # Of each kind, before the take and after it.


class Search:
    """A search for takes with the same words as a new draft.

    It begins outside the drafts' lock, so that other workers do not wait for it. It looks at later
    takes too, since those can be drafted first.
    """

    def __init__(self, take: Recording, text: str) -> None:
        self.take, self.text = take, text
        self._findings: dict[int, Finding] = {}
        captions = take.stimulus.captions if take.stimulus else []
        self._note(take.pk, recited(text, captions, take.language))
        self._uncompared = _neighbours(take)
        self._compare()

    def conclude(self) -> None:
        """Store the flags. Call it under the drafts' lock.

        It takes in what another worker drafted since the search began.
        """
        self._compare()
        set_flag(self.take.pk, FLAG, self._findings.pop(self.take.pk, None))
        later = Recording.objects.filter(pk__in=self._findings).exclude(flags__name=FLAG)
        for pk in later.values_list("pk", flat=True):
            set_flag(pk, FLAG, self._findings[pk])

    def _compare(self) -> None:
        """Compare the take with the neighbours that have a draft by now."""
        take, language = self.take, self.take.language
        drafted = Recording.objects.filter(pk__in=self._uncompared, draft__isnull=False)
        rows = list(
            drafted.order_by("pk").values_list("pk", "uuid", "draft__text", "stimulus__text")
        )
        if not rows:
            return
        pks = {row[0] for row in rows}
        self._uncompared -= pks
        # A copy of someone's audio has their words too, and must not cast doubt on them.
        flags = Flag.objects.filter(name="duplicate", recording__in=[*pks, take.pk])
        copies = set(flags.values_list("recording", flat=True))
        earlier, own = {}, {str(take.uuid): self.text}
        for pk, uuid, text, question in rows:
            if pk < take.pk and pk not in copies:
                earlier[str(uuid)] = text
            elif pk > take.pk and take.pk not in copies:
                self._note(pk, same_words(text, own, language, _wordings(question or "")))
        question = _wordings(take.stimulus.text) if take.stimulus else ""
        self._note(take.pk, same_words(self.text, earlier, language, question))

    def _note(self, pk: int, finding: Finding | None) -> None:
        if finding:
            self._findings.setdefault(pk, finding)


def _neighbours(take: Recording) -> set[int]:
    """Return the ids of the other people's takes that this one is compared with."""
    assert take.speaker is not None
    noted = Flag.objects.filter(
        name=FLAG, recording__campaign=take.campaign_id, recording__language=take.language
    )
    pks = set(noted.order_by("-recording").values_list("recording", flat=True)[:NEAREST])
    kinds = [Recording.objects.filter(campaign=take.campaign_id)]
    if take.stimulus_id:
        kinds.append(takes_of(take.campaign_id, take.stimulus_id))
    if take.speaker.team_id:
        kinds.append(Recording.objects.filter(speaker__team=take.speaker.team_id))
    for takes in kinds:
        ids = takes.filter(language=take.language).values_list("pk", flat=True)
        pks.update(ids.filter(pk__lt=take.pk).order_by("-pk")[:NEAREST])
        pks.update(ids.filter(pk__gt=take.pk).order_by("pk")[:NEAREST])
    others = Recording.objects.filter(pk__in=pks).exclude(speaker__in=take.speaker.same_person())
    # Filtered here, or the database would start from every recording that has no source.
    return {pk for pk, *kind in others.values_list("pk", "source", "is_read") if not any(kind)}


def _wordings(question: str) -> str:
    return in_every_language(question, catalogues.offered())
