"""Reading the text in pictures, with rapidocr. The sandbox's children run this.

A *sheet* is what is read at one go: a scanned page, a picture, or a strip of a long picture.
"""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import cache, partial
from importlib.util import find_spec
from io import BytesIO
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from seospider.pipelines.extract.files import layout
from seospider.pipelines.extract.filetype import ZIP, unpadded
from seospider.pipelines.extract.unreadable import skipped_on_error

if TYPE_CHECKING:
    from PIL.Image import Image

HOW_TO_INSTALL = "install the ocr extra (in a clone: pip install '.[ocr]')"
LONGER_SIDE = 2_000  # pixels, to which rapidocr would shrink a sheet: A4 at 170 dpi
SMALLEST = 200  # pixels, each way; an icon or a banner has fewer
TALLEST = 1.5  # times its width, for a sheet that is no taller than LONGER_SIDE anyway
Sheet = Callable[[], "Image"]


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def check() -> None:
    """Raises if the models cannot be loaded and run."""
    from PIL import Image, ImageDraw

    picture = Image.new("RGB", (SMALLEST, SMALLEST), "white")
    ImageDraw.Draw(picture).text((20, 80), "2024", "black", font_size=48)
    _engine()(picture)


def read_sheet(body: bytes, number: int) -> list[str] | None:
    """The lines of a sheet, or None if the file has no such sheet. A damaged one has no lines."""
    engine, sheet = _engine(), None
    with closing(_sheets(unpadded(body))) as sheets:
        with skipped_on_error():
            sheet = next(islice(sheets, number, None), None)
            if sheet:
                return _lines(engine(sheet()))
        return [] if sheet else None


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # One thread leaves the other cores to the search page.
    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    return RapidOCR(params={"Global.log_level": "critical", **threads})


def _sheets(body: bytes) -> Generator[Sheet, None, None]:
    if body.startswith(ZIP):
        from seospider.pipelines.extract.files import ofd

        for picture in ofd.pictures(body):
            with skipped_on_error():
                yield from _strips(picture)
    elif b"%PDF-" in body[:1024]:
        from seospider.pipelines.extract.files import pdf

        with closing(pdf.load(body)) as document:
            yield from (partial(_drawn, document[n]) for n in pdf.scanned_pages(document))
    else:
        yield from _strips(body)


def _drawn(page: Any) -> "Image":
    picture: Image = page.render(scale=LONGER_SIDE / max(page.get_size())).to_pil()
    return picture


def _strips(file: bytes) -> Iterator[Sheet]:
    """A picture in strips, cut between lines of text, as a long poster would shrink too far."""
    from PIL import Image, ImageOps

    upright = ImageOps.exif_transpose(Image.open(BytesIO(file))).convert("RGBA")
    if min(upright.size) < SMALLEST:
        return
    picture = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert(
        "RGB"
    )
    top, most = 0, max(LONGER_SIDE, int(TALLEST * picture.width))
    while top < picture.height:
        bottom = picture.height
        if bottom - top > most:
            start = top + most * 3 // 4
            rows = np.asarray(picture.crop((0, start, picture.width, top + most)).convert("L"))
            bottom = start + int(np.abs(np.diff(rows.astype(np.int16))).sum(axis=1).argmin())
        yield partial(picture.crop, (0, top, picture.width, bottom))
        top = bottom


def _lines(found: Any) -> list[str]:
    """Lines from rapidocr's boxes of text, whose corners are listed from the top left."""
    if not getattr(found, "txts", None):
        return []
    corners = found.boxes
    along, down = corners[:, 1] - corners[:, 0], corners[:, 3] - corners[:, 0]
    tilt = along[:, 1].sum() / max(along[:, 0].sum(), 1)
    middles = corners.mean(axis=1)
    runs = (
        layout.Run(text, box[0, 0], box[1, 0], y - tilt * x, max(height, 1), 0)
        for text, box, (x, y), height in zip(found.txts, corners, middles, down[:, 1], strict=True)
        if text
    )
    return list(layout.lines(runs))
