from pathlib import Path

import pytest

from stimuli.starter import install_starter_pool

pytestmark = pytest.mark.django_db


def test_the_starter_pool_installs_once():
    pool = install_starter_pool()
    assert install_starter_pool() == pool
    assert pool.stimuli.filter(kind="question").count() == 24
    pictures = pool.stimuli.filter(kind="picture")
    assert [len(picture.captions) for picture in pictures] == [5] * 12
    drawn = {path.stem for path in Path(__file__).parent.glob("drawings/scenes/*.svg")}
    assert {Path(picture.name).stem for picture in pictures} == drawn


def test_a_picture_is_served_for_good_under_a_name_that_says_nothing(client):
    picture = install_starter_pool().stimuli.get(name="market.webp")
    response = client.get(picture.url)
    assert response["Content-Type"] == "image/jpeg"
    assert "immutable" in response["Cache-Control"]
    assert response.content.startswith(b"\xff\xd8")
    assert b"market" not in picture.url.encode() + response.serialize()


def test_an_unknown_picture_is_not_found_and_not_cached(client):
    response = client.get(f"/pictures/{'0' * 32}.jpg")
    assert response.status_code == 404
    assert "immutable" not in response.get("Cache-Control", "")
