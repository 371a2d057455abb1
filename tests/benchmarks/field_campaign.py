"""Writes the example field campaign at the size of Vaani: 165 districts and 2,000 quota cells."""

import csv
import random
import shutil

from tests.support.needs import ROOT

DISTRICTS, STATES, SENTENCES_EACH = 165, 28, 10_000
AGE_BANDS = ("18-24", "25-34", "35-44", "45-54", "55-64", "65+")
LATIN, DEVANAGARI, BENGALI = "kgcjtdnpbmrlsh", "कगचजतदनपबमरलसह", "কগচজতদনপবমরলসহ"
VOWELS = [("a", "", ""), ("aa", "ा", "া"), ("i", "ि", "ি"), ("u", "ु", "ু"), ("e", "े", "ে")]


def word(chance):
    """One made-up word in three scripts. Such words compress less well than real names do."""
    consonants = chance.choices(list(zip(LATIN, DEVANAGARI, BENGALI, strict=True)), k=4)
    letters = [letter for each in consonants for letter in (each, chance.choice(VOWELS))]
    return ["".join(script).title() for script in zip(*letters, strict=True)]


def write(folder, slug):
    """Return the campaign file. No cell fills, so that any newcomer may join."""
    chance = random.Random(1)
    folder = shutil.copytree(ROOT / "docs/examples/field", folder / "field")
    states, districts = ([word(chance) for _ in range(count)] for count in (STATES, DISTRICTS))
    names = [district[0] for district in districts]
    cells = [(it, sex, band, 1000, "") for it in names for sex in "fm" for band in AGE_BANDS]
    cells += [(it, "", "", "", 1000) for it in names[: 2000 - len(cells)]]
    sheets = {
        "districts.csv": [
            ("State", "State hi", "State bn", "District", "District hi", "District bn"),
            *((*states[n % STATES], *district) for n, district in enumerate(districts)),
        ],
        "quotas.csv": [("district", "gender", "age_band", "speakers", "hours"), *cells],
        "questions.csv": [
            ("question", "language", "district"),
            *(
                (f"{word(chance)[script]} {word(chance)[script]}?", code, district)
                for script, code in [(1, "hi"), (2, "bn")]
                for district in names * 10
            ),
        ],
        "sentences.csv": [
            ("sentence", "language"),
            *(
                (" ".join(word(chance)[script] for _ in range(7)), code)
                for script, code in [(1, "hi"), (2, "bn")]
                for _ in range(SENTENCES_EACH)
            ),
        ],
    }
    for name, rows in sheets.items():
        with (folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    path = folder / "campaign.toml"
    text = path.read_text("utf-8").replace('slug = "field"', f'slug = "{slug}"')
    path.write_text(text.replace('state = "draft"', 'state = "open"'), "utf-8")
    return path
