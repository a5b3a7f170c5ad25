"""Pictures as models take them."""

import io

from bot.core.errors import KalaError
from bot.locale import msg

MAX_PICTURE_PIXELS = 50_000_000
MODEL_PICTURE_BYTES = 3_500_000
MODEL_PICTURE_SIDE = 4_000
"""Providers refuse a larger picture, so the model gets a reduced copy of one."""

_MODEL_FORMATS = {"JPEG": ".jpg", "PNG": ".png", "WEBP": ".webp"}
_FORMATS = _MODEL_FORMATS | {"MPO": ".jpg", "GIF": ".gif", "BMP": ".bmp", "TIFF": ".tiff", "AVIF": ".avif"}
_PICTURE_SUFFIXES = (*_FORMATS.values(), ".jpeg", ".jfif", ".tif", ".heic", ".heif")
_JPEG, _PNG = b"\xff\xd8\xff", b"\x89PNG"


def is_picture(name: str, content: bytes) -> bool:
    return name.lower().endswith(_PICTURE_SUFFIXES) or content.startswith((_JPEG, _PNG))


def is_small_jpeg(content: bytes) -> bool:
    return content.startswith(_JPEG) and len(content) <= MODEL_PICTURE_BYTES


def examine(content: bytes) -> tuple[str, bytes | None]:
    """A picture's true suffix, and a JPEG copy if a model would refuse the original. Run it isolated."""
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(content), formats=[name for name in _FORMATS if name != "MPO"]) as picture:
            kind, small = picture.format or "", max(picture.size) <= MODEL_PICTURE_SIDE
            side = MODEL_PICTURE_SIDE // 2
            picture.draft(None, (side, side))
            if picture.width * picture.height > MAX_PICTURE_PIXELS:
                raise Image.DecompressionBombError
            picture.load()
            if kind in _MODEL_FORMATS and small and len(content) <= MODEL_PICTURE_BYTES:
                return _FORMATS[kind], None
            picture.thumbnail((side, side))
            upright = ImageOps.exif_transpose(picture).convert("RGBA")
            on_white = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
            on_white.convert("RGB").save(copy := io.BytesIO(), "JPEG", quality=85)
            return _FORMATS[kind], copy.getvalue()
    except (Image.DecompressionBombError, MemoryError):
        limit = MAX_PICTURE_PIXELS // 10**6
        cause = msg("It is too large: over {limit} megapixels.", limit=limit)
    except Exception:  # each of Pillow's decoders fails in its own way
        cause = msg("It is damaged, or in a format that I can't open.")
    raise KalaError(msg("{cause} Send it as a photo, or as a JPEG or PNG.", cause=cause))
