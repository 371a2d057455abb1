"""Makes the copy of a picture that phones get: small, upright, sRGB and without metadata."""

import hashlib
import io
import tempfile
import warnings
from dataclasses import dataclass
from functools import lru_cache

from PIL import ExifTags, Image, ImageCms

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif")
LONGEST_SIDE = 720
TARGET_BYTES = 80_000
QUALITIES = (75, 55, 40)
# A JPEG is decoded at as little as an eighth of its size, so it can be larger.
MAX_JPEG_PIXELS = 80_000_000
MAX_OTHER_PIXELS = 25_000_000
# These limits are tighter than the one that Pillow would print a warning about.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)

_ORIENTATIONS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class BadPictureError(Exception):
    """A file that cannot be used as a picture. The message says why."""


@dataclass(frozen=True)
class Rendition:
    jpeg: bytes
    width: int
    height: int

    @property
    def storage_name(self) -> str:
        return f"pictures/{hashlib.sha256(self.jpeg).hexdigest()[:32]}.jpg"


def render(data: bytes) -> Rendition:
    """Make a JPEG at the best quality that fits TARGET_BYTES, or else at the lowest."""
    try:
        picture = _decode(data)
    except BadPictureError:
        raise
    except Image.DecompressionBombError as error:
        raise BadPictureError("it has too many pixels") from error
    except Image.UnidentifiedImageError as error:
        raise BadPictureError("it is not a picture" if data else "it is empty") from error
    except Exception as error:  # Pillow's decoders raise many kinds on damaged files.
        raise BadPictureError("the picture is damaged or cut short") from error
    picture.info = {}  # Pillow would copy a comment from here into the new file.
    for quality in QUALITIES:
        if len(jpeg := _encode(picture, quality)) <= TARGET_BYTES:
            break
    return Rendition(jpeg, *picture.size)


def _decode(data: bytes) -> Image.Image:
    """Decode a picture, and make it small, upright and sRGB."""
    picture: Image.Image = Image.open(io.BytesIO(data), formats=FORMATS)
    limit = MAX_JPEG_PIXELS if picture.format in ("JPEG", "MPO") else MAX_OTHER_PIXELS
    if picture.width * picture.height > limit:
        raise BadPictureError(f"it has too many pixels (over {limit // 10**6} million)")
    profile = picture.info.get("icc_profile")
    to_srgb = (
        _srgb_transform(profile, "CMYK" if picture.mode == "CMYK" else "RGB") if profile else None
    )
    # A JFIF file is YCbCr, as the rendition will be: no need to convert every pixel and back.
    mode = "YCbCr" if "jfif" in picture.info and not to_srgb else None
    picture.draft(mode, _fitted_size(picture.size))
    picture.load()
    transpose_by = _ORIENTATIONS.get(picture.getexif().get(ExifTags.Base.Orientation, 1))
    picture = _flatten(picture)
    if picture.size != (size := _fitted_size(picture.size)):
        picture = picture.resize(size, Image.Resampling.BICUBIC, reducing_gap=2)
    if to_srgb and picture.mode == to_srgb.input_mode:
        picture = to_srgb.apply(picture)
    if picture.mode not in ("RGB", "YCbCr"):
        picture = picture.convert("RGB")
    return picture if transpose_by is None else picture.transpose(transpose_by)


def _fitted_size(size: tuple[int, int]) -> tuple[int, int]:
    scale = min(1, LONGEST_SIDE / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _flatten(picture: Image.Image) -> Image.Image:
    """Return the picture in an 8-bit mode, with any transparency laid over white."""
    if picture.mode.startswith("I;16"):  # Converting would clip 16-bit greys, not scale them.
        return picture.convert("I").point(lambda grey: grey / 257).convert("L")
    if picture.has_transparency_data:
        layer = picture.convert("RGBA")
        paper = Image.new("RGB", picture.size, "white")
        paper.paste(layer, mask=layer)
        return paper
    return picture if picture.mode in ("RGB", "YCbCr", "L", "CMYK") else picture.convert("RGB")


@lru_cache(maxsize=16)
def _srgb_transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Return the transform to sRGB, or None if the profile is sRGB or one that browsers ignore."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if ImageCms.getProfileDescription(source).startswith("sRGB"):
            return None
        # Without its one-pixel cache, a transform can be shared between threads.
        srgb, flags = ImageCms.createProfile("sRGB"), ImageCms.Flags.NOCACHE
        return ImageCms.buildTransform(source, srgb, mode, "RGB", flags=flags)
    except (OSError, ImageCms.PyCMSError):
        return None


def _encode(picture: Image.Image, quality: int) -> bytes:
    # Pillow lets other threads run while it encodes to a real file, but not to memory.
    with tempfile.TemporaryFile(buffering=0) as file:
        picture.save(file, "JPEG", quality=quality)
        file.seek(0)
        return file.read()
