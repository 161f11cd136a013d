"""Pages that stand in the way of the real one. Only a page with next to no text can be one."""

import re
from itertools import accumulate

from seospider.pipelines.markup.parsing import Tree
from seospider.pipelines.markup.scripts import is_shell, script_redirect
from seospider.pipelines.page import Obstacle, Page, Role
from seospider.pipelines.urls import resolve

SIGNPOST = 60  # characters: "this page has moved" and a link
WALL = 150  # characters: a form's labels and a line of instructions
_REFRESH = re.compile(r"""\s*+[\d.]*+\s*+[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
_LOGIN = re.compile(r"登[录陆錄入]|认证|密码|log ?[io]n|sign ?in", re.IGNORECASE)
_CAPTCHA = re.compile(
    r"[验驗][证證][码碼]|安全验证|人机验证|滑块|captcha|(?:not a|you are a?) ?(?:robot|human)",
    re.IGNORECASE,
)
_GONE = re.compile(
    r"(?:[页頁]面|[网網][页頁]|[内內]容|文章|信息|新闻|稿件|文件|[资資]源|帖子|主题|链接|地址)[^。！!]{0,10}?"
    r"(?:不存在|已[经經]?被?.{0,3}(?:[删刪]除|下线|移除|失效)|被[删刪]除|[未没]有?找到|找不到|走丢|不见了)"
    r"|(?:找不到|[未没]有?找到|无法找到)[^。！!]{0,8}(?:[页頁]面?|[网網][页頁]|文章)"
    r"|^\W*(?:error |http )?404(?:\W*$|\W+(?:not found|error)|\s?错误\W*$)|^not found$"
    r"|(?:page|file|url)\b.{0,60}\b(?:not (?:be )?found|does(?: not|n.t) exist|no longer exists)",
    re.IGNORECASE,
)
_ABOUT_ERRORS = re.compile(
    r"如何|怎[么样办]|为什么|解决|修复|表示|how|why|fix|means",
    re.IGNORECASE,
)
_PREAMBLE = re.compile(
    r"(?:[\W\d很非常抱歉对對不起您你所要访问訪問查看找请求請浏览的该該此这這个個篇当前本提示错误錯誤系统出了啊哎呀]"
    r"|sorry|oops|error|the|this|that|requested)*+",
    re.IGNORECASE,
)
APOLOGY = 100  # characters besides the notice: advice to check the address, and a countdown


def _is_notice(line: str) -> bool:
    found = _GONE.search(line) if len(line) < WALL else None
    return bool(
        found and _PREAMBLE.fullmatch(line[: found.start()]) and not _ABOUT_ERRORS.search(line)
    )


def is_gone(title: str, content: list[str], beside: list[str]) -> bool:
    """Whether a page says no more than that it does not exist.

    So short a notice can lose to any stray line, so the text `beside` the content counts too.
    """
    if sum(map(len, content)) > WALL + APOLOGY or _ABOUT_ERRORS.search(title):
        return False
    rest = "".join(line for line in content if not _is_notice(line))
    if len(rest) > APOLOGY or _ABOUT_ERRORS.search(rest):
        return False
    return any(map(_is_notice, (title, *content[:3], *beside)))


def _says_more_than(page: Page, characters: int) -> bool:
    """`len(page.text) > characters`, without reading a long page to its end."""
    aside = Role.ASIDE
    lengths = (len(block.text) + 1 for block in page.blocks if block.role is not aside)
    return any(length - 1 > characters for length in accumulate(lengths))


def redirect_of(tree: Tree, page: Page, base: str, encoding: str) -> str | None:
    if _says_more_than(page, SIGNPOST):
        return None
    for meta in tree.all("meta"):
        refresh = _REFRESH.match(meta.get("content", ""))
        # A refresh in <noscript> is not for browsers, unless there is nothing else to see.
        fallback = page.blocks and next(meta.iterancestors("noscript"), None) is not None
        if meta.get("http-equiv", "").lower() == "refresh" and refresh and not fallback:
            return resolve(refresh[1], base, encoding)
    return None if len(page.links) > 1 else script_redirect(tree, base, encoding)


def obstacle_of(tree: Tree, page: Page) -> Obstacle | None:
    if _says_more_than(page, WALL):
        return None
    fields = {field.get("type", "text").lower() for field in tree.root.iter("input")}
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
    return Obstacle.JAVASCRIPT if is_shell(tree, page) else None
