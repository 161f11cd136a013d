"""Pictures of text, as a scanner or a poster gives them."""

import subprocess
from functools import cache
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from tests.sites import Reply


@cache
def _font():
    found = subprocess.run(["fc-match", "-f%{file}", ":lang=zh-cn"], capture_output=True, text=True)
    return ImageFont.truetype(found.stdout, 28)


def sheet(*lines, size=(720, 400), step=48):
    picture = Image.new("RGB", size, "white")
    for number, line in enumerate(lines):
        ImageDraw.Draw(picture).text((40, 40 + step * number), line, "black", _font())
    return picture


def saved(kind, first, *others):
    file = BytesIO()
    first.save(file, kind, **({"save_all": True, "append_images": others} if others else {}))
    return Reply(file.getvalue(), headers={"Content-Type": "application/octet-stream"})
