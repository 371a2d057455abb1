import io
import struct

import pytest
from PIL import Image, ImageChops, ImageCms, ImageOps, ImageStat

from stimuli.renditions import BadPictureError, render
from tests.stimuli.factories import encoded, jpeg
from tests.support.needs import shared


def shown(data):
    return Image.open(io.BytesIO(render(data).jpeg))


def distance(one, other):
    return max(ImageStat.Stat(ImageChops.difference(one, other)).mean)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_a_picture_comes_out_upright(orientation, kind):
    picture = Image.new("RGB", (96, 64), "white")
    picture.paste("red", (0, 0, 48, 32))
    (exif := Image.Exif())[0x0112] = orientation
    data = encoded(picture, kind, exif=exif)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
    assert shown(data).size == upright.size
    assert distance(shown(data), upright) < 5


def test_a_large_photograph_becomes_a_small_plain_jpeg():
    (exif := Image.Exif())[0x013B] = "secret"
    data = encoded(Image.new("RGB", (3000, 2000)), exif=exif, comment="secret", xmp=b"secret")
    rendition = render(data)
    picture = Image.open(io.BytesIO(rendition.jpeg))
    assert picture.size == (rendition.width, rendition.height) == (720, 480)
    assert [marker for marker, _ in picture.applist] == ["APP0"]
    assert b"secret" not in rendition.jpeg


@pytest.mark.parametrize(
    ("mode", "colour", "kind", "options", "expected"),
    [
        ("RGBA", (0, 0, 0, 0), "PNG", {}, (255, 255, 255)),
        ("P", 0, "GIF", {"transparency": 0}, (255, 255, 255)),
        ("I;16", 32896, "PNG", {}, (128, 128, 128)),
        ("L", 60, "JPEG", {}, (60, 60, 60)),
        ("CMYK", (0, 255, 255, 0), "JPEG", {}, (255, 0, 0)),
        ("RGB", (10, 120, 200), "JPEG", {"keep_rgb": True}, (10, 120, 200)),
        ("RGB", (10, 120, 200), "JPEG", {"icc_profile": b"junk"}, (10, 120, 200)),
        ("RGB", (10, 120, 200), "WEBP", {}, (10, 120, 200)),
    ],
)
def test_colours_survive_in_every_mode(mode, colour, kind, options, expected):
    picture = shown(encoded(Image.new(mode, (32, 32), colour), kind, **options))
    assert picture.getpixel((9, 9)) == pytest.approx(expected, abs=4)


def test_real_photographs_are_light_and_in_srgb():
    sizes = []
    for path in shared("photos").glob("*.jpg"):
        data, expected = path.read_bytes(), Image.open(path)
        if profile := expected.info.get("icc_profile"):
            srgb = ImageCms.createProfile("sRGB")
            expected = ImageCms.profileToProfile(expected, io.BytesIO(profile), srgb)
        assert distance(shown(data).reduce(16), expected.convert("RGB").reduce(16)) < 1.5
        sizes.append(len(render(data).jpeg))
    assert sum(sizes) / len(sizes) < 60_000


def claiming(width, height):
    data = encoded(Image.new("RGB", (8, 8)), "BMP")
    return data[:18] + struct.pack("<ii", width, height) + data[26:]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"%!PS-Adobe-3.0 EPSF-3.0", "not a picture"),
        (jpeg(1)[:-25], "damaged"),
        (claiming(10_000, 10_000), "too many pixels"),
        (claiming(60_000, 60_000), "too many pixels"),
    ],
    ids=range(5),
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_a_bad_picture_is_refused_with_a_reason(data, reason):
    with pytest.raises(BadPictureError, match=reason):
        render(data)
