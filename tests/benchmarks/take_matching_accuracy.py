"""Takes compared one by one: a changed voice on an account, and voice ids for loose files."""

import numpy as np

from qc.speech.similarity import GE2E, GE2E_SCALE
from qc.speech.voice_matching import similarity_to_usual, voice_ids
from tests.benchmarks.voice_data import by_speaker


def report_changes(takes, voices):
    def noted(own):
        embeddings, seconds = [voices[t].embedding for t in own], [t.clip.voiced_s for t in own]
        likeness = similarity_to_usual(embeddings, seconds, GE2E)
        return [
            figures["similarity"] < GE2E_SCALE.changed if figures else None for figures in likeness
        ]

    hosts = [own for own in by_speaker(takes).values() if len(own) > 1]
    honest = [verdict for own in hosts for verdict in noted(own) if verdict is not None]
    planted = [
        any(noted([*own, guest]))
        for own in hosts
        for guest in takes
        if guest.speaker != own[0].speaker and guest.gender == own[0].gender
        if guest.clip.voiced_s >= 3
    ]
    print(f"Voice changed, as shipped: {sum(honest)} of {len(honest)} own takes noted; a note for")
    print(f"       {np.mean(planted):.1%} of {len(planted)} added takes by the same gender")


def report_ids(takes, voices):
    ids = voice_ids([voices[t].embedding for t in takes], GE2E, [t.clip.voiced_s for t in takes])
    ids = np.array([np.nan if each is None else each for each in ids])
    names = np.array([take.speaker for take in takes])
    shared, same = np.triu(ids[:, None] == ids, 1), np.triu(names[:, None] == names, 1)
    right = (shared & same).sum()
    precision, recall = right / shared.sum(), right / same.sum()
    print(f"Voice ids, as shipped, over pairs: precision {precision:.1%}, recall {recall:.1%}")
