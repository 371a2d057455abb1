"""Orders stimuli so that the first N, for any N, are a varied sample.

A stimulus's subject is told from the words of its English captions or question.
"""

import hashlib
import string
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

_CATEGORIES = {
    "animals": "dog puppy cat kitten horse pony cow bull calf sheep goat bird pigeon duck hen "
    "elephant camel donkey monkey giraffe zebra animal cattle ox oxen deer rodeo",
    "sport": "soccer football baseball basketball tennis cricket hockey volleyball golf rugby "
    "softball frisbee race racing runner marathon athlete player team gymnast wrestler wrestling "
    "boxer karate martial skateboard skateboarder skateboarding skating bowling gym stadium",
    "water": "beach ocean sea lake river pool boat canoe kayak swimming swimmer surfer surfing "
    "surfboard wave fishing fisherman sailboat shore dock water fountain",
    "weather": "snow snowy snowman ski skier skiing snowboard snowboarder sled rain rainy raining "
    "monsoon storm puddle flooded fog",
    "food": "food kitchen cook cooking chef meal eat eating restaurant cafe cake pizza sandwich "
    "grill dinner lunch breakfast bread drinking dessert baking picnic meat",
    "markets": "market marketplace supermarket bazaar shop store shopping vendor stall "
    "sell selling customer grocery mall",
    "music and art": "guitar drum piano violin saxophone trumpet accordion instrument music "
    "musician band sing singer singing concert stage microphone dance dancer dancing performer "
    "performing orchestra painting artist mural sculpture",
    "celebrations": "wedding bride groom parade festival party birthday costume celebrating "
    "celebration firework ceremony carnival christmas candle",
    "work": "worker working construction ladder machine tool factory office repairing welding "
    "scaffolding firefighter police officer soldier doctor barber sewing cleaning shovel",
    "learning": "classroom school student teacher class book reading library computer laptop "
    "microscope lecture laboratory writing",
    "transport": "train bus car truck taxi bicycle bike bicyclist cyclist biker motorcycle scooter "
    "rickshaw airplane plane subway station railway airport traffic cart",
    "countryside": "mountain hill forest woods hiker hiking trail cliff climber desert farm farmer "
    "tractor crop harvest garden tent camping campfire village field",
    "play": "playground swing slide toy trampoline kite bubble park game chess",
    "home": "bed couch sofa bedroom bathroom bathtub home television laundry sleeping",
    "streets": "street sidewalk city crosswalk building road alley plaza crowd graffiti bench",
    "children": "child children kid boy girl baby toddler",
    "people": "man men woman women person people lady guy couple group",
}
# Most captions mention people or a street; those words decide only when little else does.
_WEIGHTS = {"people": 1, "children": 12, "streets": 30}
_SPECIFIC = 100
_UNPUNCTUATED = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_WORDS = {
    form.encode(): (category, word, _WEIGHTS.get(category, _SPECIFIC))
    for category, words in _CATEGORIES.items()
    for word in words.split()
    for form in (word, f"{word}es" if word.endswith(("s", "ch")) else f"{word}s")
} | {b"hotdog": ("food", "hot dog", _SPECIFIC), b"hotdogs": ("food", "hot dog", _SPECIFIC)}


class Subject(NamedTuple):
    category: str
    topic: str  # The word that counted most: "dog" within "animals".


UNKNOWN = Subject("other", "")


def varied_order(subjects: Mapping[str, Subject]) -> list[str]:
    """Order names so that categories take turns, and so do the topics within each.

    The order is the same on every machine.
    """
    groups: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name in shuffled(subjects):
        category, topic = subjects[name]
        groups[category][topic].append(name)
    return _interleave(_interleave(topics.values()) for topics in groups.values())


def subject_of(captions: Sequence[str]) -> Subject:
    """Return the category whose words weigh most in the captions, and its commonest word."""
    # As bytes, since a sample reads two million words and these calls are twice as quick.
    text = " ".join(captions).encode(errors="ignore").lower().replace(b"hot dog", b"hotdog")
    scores: dict[str, int] = {}
    topics: dict[str, list[str]] = {}
    words = text.translate(_UNPUNCTUATED).split()
    for category, topic, weight in filter(None, map(_WORDS.get, words)):
        scores[category] = scores.get(category, 0) + weight
        topics.setdefault(category, []).append(topic)
    if not scores:
        return UNKNOWN
    best = max(scores, key=scores.__getitem__)
    return Subject(best, max(dict.fromkeys(topics[best]), key=topics[best].count))


def shuffled(names: Iterable[str]) -> list[str]:
    """Shuffle names repeatably, as neighbouring files tend to share a photographer and a day."""
    return sorted(names, key=lambda name: hashlib.blake2s(name.encode()).digest())


def _interleave(queues: Iterable[list[str]]) -> list[str]:
    return [name for name in chain.from_iterable(zip_longest(*queues)) if name is not None]
