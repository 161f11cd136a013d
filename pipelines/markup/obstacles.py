"""Pages that stand in the way of the real one. Only a page with next to no text can be one."""

import re

from seospider.pipelines.markup.layout import Element
from seospider.pipelines.markup.scripts import is_shell, script_redirect
from seospider.pipelines.page import Obstacle, Page
from seospider.pipelines.urls import resolve

SIGNPOST = 60  # characters: "this page has moved" and a link
WALL = 150  # characters: a form's labels and a line of instructions
_REFRESH = re.compile(r"""\s*[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
_LOGIN = re.compile(r"登[录陆錄入]|认证|密码|log ?[io]n|sign ?in", re.IGNORECASE)
_CAPTCHA = re.compile(
    r"[验驗][证證][码碼]|安全验证|人机验证|滑块|captcha|(?:not a|you are a?) ?(?:robot|human)",
    re.IGNORECASE,
)


def redirect_of(root: Element, page: Page, base: str, encoding: str) -> str | None:
    if len(page.text) > SIGNPOST:
        return None
    for meta in root.iterfind(".//meta[@http-equiv]"):
        refresh = _REFRESH.match(meta.get("content", ""))
        if meta.get("http-equiv", "").lower() == "refresh" and refresh:
            return resolve(refresh[1], base, encoding)
    return None if len(page.links) > 1 else script_redirect(root, base, encoding)


def obstacle_of(root: Element, page: Page) -> Obstacle | None:
    if len(page.text) > WALL:
        return None
    fields = {field.get("type", "text").lower() for field in root.iter("input")}
    said = f"{page.title} {page.text}"
    # A portal with a login box in its corner has links to offer, and a wall has hardly any.
    bare = len(page.links) < 5 and not any(len(block.text) > SIGNPOST / 2 for block in page.blocks)
    if "password" in fields and (
        _LOGIN.search(page.title) or (bare and len(page.text) < SIGNPOST / 3)
    ):
        return Obstacle.LOGIN
    if "password" in fields and re.search("请.{0,4}登[录陆]|登[录陆]后", page.text):
        return Obstacle.LOGIN
    if (
        "password" not in fields
        and _CAPTCHA.search(said)
        and (fields or _CAPTCHA.search(page.title))
    ):
        return Obstacle.CAPTCHA
    return Obstacle.JAVASCRIPT if is_shell(root, page) else None
