from itertools import combinations

from collector.corpus import licences
from collector.corpus.selection import Choice, choose
from tests.support.releases import make_take

SPELLINGS = [
    [
        "CC BY 4.0",
        "CC-BY-4.0",
        "cc_by_4",
        "CCBY4.0",
        "CC\u00a0BY\u20114.0 licence",
        "Creative Commons Attribution 4.0 International",
        "Creative Commons Attribution 4.0 International (CC BY 4.0)",
        "https://creativecommons.org/licenses/by/4.0/deed.hi",
    ],
    ["CC BY-NC-SA 4.0", "Creative Commons Attribution-NonCommercial-ShareAlike 4.0"],
    ["CC0", "CC0-1.0", "CC0 1.0 Universal", "creativecommons.org/publicdomain/zero/1.0/"],
    ["Apache-2.0", "Apache License, Version 2.0", "apache v2"],
    ["MIT", "The MIT License"],
    ["GPL-2.0", "GPL v2"],
    ["CC BY 3.0", "CC BY 3.0 Unported"],
    *(
        [name]
        for name in (
            *("CC BY", "CC BY 40", "CC BY-SA 4.0", "CC BY-ND 4.0", "CC BY 2.5", "CC BY 25"),
            *("CC BY 3.0 IGO", "https://creativecommons.org/licenses/by/3.0/de/", "MIT-0"),
            *("GPL-2.0+", "Licence", "", "मुक्त", "मुक्ति", "Lab 1.0.1", "Lab 1.1"),
        )
    ),
]


def test_spelling_does_not_count_but_versions_and_conditions_do():
    named = [(group, name) for group, names in enumerate(SPELLINGS) for name in names]
    for (one, first), (other, second) in combinations(named, 2):
        assert licences.same(first, second) == (one == other), (first, second)


def test_stored_spellings_are_one_licence_under_the_consents_name(campaign, speaker):
    kept = {make_take(speaker)}
    for licence in ["CC-BY-4.0", "cc by 4", "CC0-1.0", "CC0"]:
        source = campaign.sources.create(name="Radio", licence=licence)
        made = {make_take(None, campaign=campaign, source=source)}
        kept |= set() if "CC0" in licence else made
    assert licences.names(campaign) == ["CC BY 4.0", "CC0-1.0"]
    for asked in ("", "cc-by-4.0"):
        chosen = choose(campaign, Choice(licence=asked))
        assert (set(chosen.recordings), chosen.licence) == (kept, "CC BY 4.0")
        assert chosen.left_out == [("under another licence, CC0-1.0", 2)]
