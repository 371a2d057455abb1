"""The note `misread` on real readings, from the default Whisper's own drafts.

Each clip is judged against its own sentence, and against the next clip's. Only speakers with odd
numbers are scored. Where honest readings are noted too often, the service stops noting.
"""

from qc.speech.reading import AGREEING_SHARE, agreement, misread
from tests.benchmarks import texts
from tests.benchmarks.targets import Targets
from tests.benchmarks.whole_takes import count, percent


def main():
    targets = Targets()
    for language in ("hi", "ta", "pa"):
        rows = [row for row in texts.index("indic") if row["language"] == language]
        rows = [row for row in rows if int(row["speaker"][-1]) % 2]
        sentences = [row["text"] for row in rows]
        drafts = texts.drafts_of("indic", rows, language)
        honest, other = (
            [misread(agreement(*pair)) for pair in zip(drafts, shown, strict=True) if pair[0]]
            for shown in (sentences, sentences[1:] + sentences[:1])
        )
        figures = f"{language}, {len(rows)} clips: honest {count(honest)}, other {count(other)}"
        if not honest or percent(honest) > 100 * (1 - AGREEING_SHARE):
            print(f"{'off':<6} {figures}")
        else:
            targets.expect(percent(honest) <= 5 and percent(other) >= 90, f"{figures} (5%, 90%)")
    targets.finish()


if __name__ == "__main__":
    main()
