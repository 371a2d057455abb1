import os
import zipfile
from collections import Counter

import pytest

from stimuli import pictures
from stimuli.importing import InputError, import_stimuli
from stimuli.models import Pool
from tests.stimuli.factories import folder_of, jpeg, zip_of


def names(pool):
    return set(pool.stimuli.values_list("name", flat=True))


def reported(report):
    return {problem.where for problem in report.problems}


def lopsided(source):
    words = ["dog"] * 30 + ["horse"] * 2 + ["bus", "guitar", "pizza"] * 4
    rows = [f"{number}.jpg,A man and his {word}." for number, word in enumerate(words)]
    pictures = {f"{number}.jpg": None for number in range(len(words) + 5)}
    return folder_of(source, {**pictures, "captions.csv": "\n".join(["image,caption", *rows])})


def test_importing_again_adds_only_what_is_new_and_fills_in_captions(source, pool):
    import_stimuli(folder_of(source, {"a.jpg": None, "b.jpg": None}), pool)
    assert {picture.category for picture in pool.stimuli.all()} == {"other"}
    more = {"c.jpg": None, "copy.jpg": jpeg("b.jpg"), "c.csv": "image,caption\na.jpg,A dog"}
    report = import_stimuli(folder_of(source, more), pool)
    assert (report.added, report.already_there, report.newly_captioned) == (1, 3, 1)
    assert names(pool) == {"a.jpg", "b.jpg", "c.jpg"}
    assert pool.stimuli.get(category="animals").captions == ["A dog"]


def test_a_copy_lends_its_captions_to_the_picture_that_was_kept(source, pool):
    files = {"a.jpg": jpeg(1), "b.jpg": jpeg(1), "c.csv": "image,caption\nb.jpg,A dog"}
    import_stimuli(folder_of(source, files), pool)
    assert pool.stimuli.get().captions == ["A dog"]


def test_bad_files_are_named_and_the_rest_go_in(source, pool):
    files = {"good.jpg": None, "bad.jpg": "text", "a.heic": "x", "x/1.jpg": None, "y/1.jpg": None}
    steps = []
    report = import_stimuli(folder_of(source, files), pool, progress=lambda *at: steps.append(at))
    assert reported(report) == {"bad.jpg", "a.heic", "x/1.jpg"}
    assert names(pool) == {"good.jpg"}
    assert steps == [(0, 3), (1, 3), (2, 3), (3, 3)]


def test_another_picture_never_takes_over_a_name(source, pool):
    import_stimuli(folder_of(source, {"a.jpg": jpeg(1)}), pool)
    before = pool.stimuli.get().url
    assert reported(import_stimuli(folder_of(source, {"a.jpg": jpeg(2)}), pool)) == {"a.jpg"}
    assert pool.stimuli.get().url == before


def test_a_sample_is_varied_and_decodes_only_what_it_takes(source, pool, monkeypatch):
    rendered, render = [], pictures.render
    monkeypatch.setattr(pictures, "render", lambda data: rendered.append(data) or render(data))
    import_stimuli(lopsided(source), pool, sample=8)
    categories = Counter(pool.stimuli.values_list("category", flat=True))
    assert categories == {"animals": 2, "transport": 2, "music and art": 2, "food": 2}
    assert ["A man and his horse."] in [picture.captions for picture in pool.stimuli.all()]
    assert len(rendered) == 8


def test_a_sample_repeats_and_grows(source, pool):
    import_stimuli(lopsided(source), pool, sample=8)
    import_stimuli(source, other := Pool.objects.create(name="other"), sample=8)
    assert names(other) == names(pool)
    assert import_stimuli(source, pool, sample=8).added == 0
    assert import_stimuli(source, pool, sample=11).added == 3


def test_a_bad_picture_in_a_sample_is_replaced_once(source, pool):
    import_stimuli(lopsided(source), pool, sample=4)
    (source / min(names(pool))).write_bytes(b"broken")
    fresh = Pool.objects.create(name="fresh")
    assert [import_stimuli(source, fresh, sample=4).added for _ in range(2)] == [4, 0]
    assert [import_stimuli(source, pool, sample=4).added for _ in range(2)] == [1, 0]


def test_a_zip_with_doubles_clutter_and_path_tricks(tmp_path, pool):
    link = zipfile.ZipInfo("link.jpg")
    link.external_attr = 0o120777 << 16
    captions = "image,caption\n1.jpg,A cat"
    files = {"a/1.jpg": jpeg(1), "a/a/1.jpg": jpeg(1), "c.csv": captions, "a/c.csv": captions}
    clutter = {"__MACOSX/a/._1.jpg": "x", "a/.hidden.jpg": None}
    tricks = {"../up.jpg": None, "/root.jpg": None, "a\\..\\..\\b.jpg": None, link: "1.jpg"}
    report = import_stimuli(zip_of(tmp_path / "a.zip", files | clutter | tricks), pool)
    assert reported(report) == {"../up.jpg", "/root.jpg", "a/../../b.jpg", "link.jpg"}
    assert pool.stimuli.get().captions == ["A cat"]


def test_a_folder_gives_only_its_own_ordinary_files(tmp_path, source, pool):
    folder_of(source, {"a.jpg": None})
    outside = folder_of(tmp_path / "outside", {"private.jpg": None})
    (source / "link.jpg").symlink_to(outside / "private.jpg")
    (source / "linked").symlink_to(outside)
    (source / "loop").symlink_to(source)
    os.mkfifo(source / "pipe.jpg")
    assert reported(import_stimuli(source, pool)) == {"link.jpg", "linked", "pipe.jpg"}
    assert names(pool) == {"a.jpg"}


def test_a_zip_bomb_is_refused_whole(tmp_path, pool):
    bomb = zip_of(tmp_path / "a.zip", {"a.jpg": None, "b.jpg": bytes(65_000_000)})
    with pytest.raises(InputError, match="over 100 times its size"):
        import_stimuli(bomb, pool)


@pytest.mark.parametrize(
    ("name", "message"),
    [("cut.zip", "not a readable zip"), ("a.tar", "Unpack"), (".", "holds no pictures")],
)
def test_an_unusable_source_is_refused(name, message, source, pool):
    folder_of(source, {"cut.zip": b"PK\x03\x04", "a.tar": b""})
    with pytest.raises(InputError, match=message):
        import_stimuli(source / name, pool)
