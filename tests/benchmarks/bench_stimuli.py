"""Importing pictures, beside the Pillow script that one would write; and a Flickr30k-size sample.

The script only writes files. Batao also hashes, reads captions, flushes each file to the disk and
adds rows. Runs alternate, and the best of each is shown.
"""

import io
import os
import random
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image, ImageOps

from collector.cli.database import open_database
from tests.benchmarks.targets import Targets
from tests.support.needs import SHARED

FLICKR30K = 31_783
SPEED_UP = 2
# (label, pictures, longest side, runs). With nothing to scale, both sides spend their time in the
# same JPEG codec and only more cores help, so the small pictures are known misses.
CASES = [
    ("500 px, as Flickr30k", 200, 500, 3),
    ("500 px, as Flickr30k", 2_000, 500, 3),
    ("12 megapixels, as a phone", 200, 4_000, 1),
]


def pillow_script(source, out):
    for path in sorted(source.glob("*.jpg")):
        picture = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
        picture.thumbnail((720, 720))
        picture.save(out / path.name, quality=75)


def write_pictures(folder, count, side):
    """The shared photographs at one size, each file made distinct by a comment."""
    originals = []
    for path in sorted((SHARED / "photos").glob("*.jpg")):
        ImageOps.contain(Image.open(path), (side, side)).save(
            buffer := io.BytesIO(), "JPEG", quality=92, comment="00000"
        )
        originals.append(buffer.getvalue())
    rows = ["image,caption"]
    for number in range(count):
        data = originals[number % len(originals)].replace(b"00000", b"%05d" % number, 1)
        (folder / f"{number}.jpg").write_bytes(data)
        rows += [f"{number}.jpg,A dog runs past {n} people in a park ." for n in range(5)]
    (folder / "captions.csv").write_text("\n".join(rows))


def timed(function, *arguments):
    wall, cpu = time.perf_counter(), time.process_time()
    function(*arguments)
    return time.perf_counter() - wall, time.process_time() - cpu


def compare(targets, label, count, side, runs):
    from stimuli.importing import import_stimuli
    from stimuli.models import Pool

    with tempfile.TemporaryDirectory() as source, tempfile.TemporaryDirectory() as out:
        write_pictures(Path(source), count, side)
        theirs, ours = [], []
        for run in range(runs):
            theirs.append(timed(pillow_script, Path(source), Path(out)))
            pool = Pool.objects.create(name=f"{label} {count} {run}")
            ours.append(timed(import_stimuli, Path(source), pool))
            assert pool.stimuli.count() == count
        again, _ = timed(import_stimuli, Path(source), pool)
    (their_wall, their_cpu), (wall, cpu) = min(theirs), min(ours)
    figure = (
        f"{count:>5} of {label:<26} script {their_wall:5.2f} s ({their_cpu:5.2f} CPU)   "
        f"Batao {wall:5.2f} s ({cpu:5.2f} CPU)   {their_wall / wall:3.1f}x   again {again:.2f} s"
    )
    ratio, name = their_wall / wall, f"import of {count} pictures at {side} px"
    targets.expect(ratio >= SPEED_UP, f"{figure} (target {SPEED_UP}x)", name=name, value=ratio)


def sample_at_full_size():
    from stimuli.captions import read_captions
    from stimuli.pictures import sample_order
    from stimuli.sources import SourceFile

    real = read_captions(SourceFile.at(SHARED / "captions" / "200-images" / "results.csv"))
    sets = random.Random(0).choices(list(real.written.values()), k=FLICKR30K)
    rows = [f"{n}.jpg| {i}| {text}\n" for n, five in enumerate(sets) for i, text in enumerate(five)]
    data = "".join(["image_name| comment_number| comment\n", *rows]).encode()
    file = SourceFile("results.csv", len(data), lambda: io.BytesIO(data))
    parse, _ = min(timed(read_captions, file) for _ in range(3))
    index, names = read_captions(file), [f"{n}.jpg" for n in range(FLICKR30K)]
    order, _ = min(timed(sample_order, names, index) for _ in range(3))
    print(f"{len(rows):,} captions: read in {parse:.2f} s, sampled in {order:.2f} s")


def main():
    targets = Targets()
    if not (SHARED / "photos").exists():
        sys.exit("This benchmark needs ../shared/data.")
    with tempfile.TemporaryDirectory() as data:
        os.environ["BATAO_DATA_DIR"] = data
        open_database()
        print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
        for case in CASES:
            compare(targets, *case)
        sample_at_full_size()
    targets.finish()


if __name__ == "__main__":
    main()
