"""The words that identify the parts of a page: in class names, and in the text itself."""

import re
from enum import IntEnum
from functools import lru_cache

from seospider.pipelines.extract.profiles import PROFILES


class Part(IntEnum):
    """The part of the page that an element's markup says it is."""

    PLAIN = 0
    SIDEBAR = 1  # beside the page's text, or a note set into it
    COMMENTS = 2
    ASIDE = 3
    NAVIGATION = 4


PART_TAGS = {
    **dict.fromkeys(("nav", "footer", "header", "menu"), Part.NAVIGATION),
    "dialog": Part.ASIDE,
    "aside": Part.SIDEBAR,
}
_PART_NAMES = {
    Part.NAVIGATION: re.compile(
        r"nav(?:bar|igation|s)?\b|\bnav|menu|footer|\bfoot\b|crumb|\bbanner\b|masthead|copyright"
        r"|^header$|\b(?:site|page|top|global) ?head|topbar|contentinfo"
    ),
    Part.ASIDE: re.compile(
        r"share|sharing|social|related|recommend|\b(?:ads?|gg|guanggao)\b|advert|sponsor|promo"
        r"|newsletter|subscri|login|signup|cookie|consent|popup|modal|\bdialog|toolbar|byline|\bauthor"
        r"|\btags\b|\bmeta\b|\bpager\b|pagination|signature|qrcode|\bhot\b|popular"
        r"|trending|\bsr only|screen reader|visually ?hidden"
    ),
    Part.COMMENTS: re.compile(r"comment(?!ary)|\bcmt|disqus|pinglun"),
    Part.SIDEBAR: re.compile(r"side ?bar|\baside\b"),
}
_ENDS_PHRASE = frozenset("only reader hidden bar".split())  # in the patterns above, as does "head"
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
# State and taxonomy classes describe a box's surroundings or subject, not the box.
_DESCRIPTIVE = ("has-", "no-", "with-", "is-", "tag-", "category-")


_BODY = re.compile(rf"(?<!\S)(?:{'|'.join(PROFILES.articles.bodies)})(?!\S)", re.IGNORECASE)


@lru_cache(maxsize=20_000)
def names_a_body(names: str) -> bool:
    return bool(_BODY.search(names))


@lru_cache(maxsize=20_000)
def part_named(names: str) -> Part:
    each = names.split()
    return max(map(_part_of, each)) if each else Part.PLAIN


@lru_cache(maxsize=20_000)
def _part_of(name: str) -> Part:
    if name.startswith(_DESCRIPTIVE) or ":" in name:  # or an option, as in toolbar:false
        return Part.PLAIN
    words = " ".join(_WORD.findall(name)).lower()
    # Class names are countless but their words are few, so the cache is keyed by words.
    if "head" in words or not _ENDS_PHRASE.isdisjoint(each := words.split()):
        return _part_called(words)
    return max(map(_part_called, each)) if each else Part.PLAIN


@lru_cache(maxsize=20_000)
def _part_called(words: str) -> Part:
    for part, pattern in _PART_NAMES.items():
        if pattern.search(words):
            return part
    return Part.PLAIN


# Western marks count only after a word. One set comes first, as a search skips quickly to a set.
SENTENCE = re.compile(r"[。，！？；、…।،.,!?;](?:(?<![.,!?;])|(?<=[^\W\d].)[\"”’')]?(?: |$))")
LEGAL_HINT = re.compile("[权權备備证證©明载載表]")  # far quicker to rule out
LEGAL = re.compile(
    r"版[权權]所有(?![者人权權])|ICP[备证備證](?!案[^\W号號编\d])|公网安备"
    r"|©|[Aa]ll [Rr]ights [Rr]eserved|^Copyright\b"
    r"|^\W{0,3}(?:免[责責]|版[权權]|特[别別]|[郑鄭]重|本[网站]|重要)?[声聲]明\s*[:：】\]]"
    r"|未[经經].{0,20}(?:[许許]可|授[权權]|允[许許]).{0,20}[转轉][载載]|[转轉][载載].{0,8}[注註]明"
    r"|不代表.{0,15}(?:[观觀][点點]|立[场場])|[仅僅]代表.{0,8}[观觀][点點]"
)
CREDIT = re.compile(
    r"(?:^|[\s(（\[【|\d])(?:[责責]任[编編][辑輯]|[责責][编編]|[编編][辑輯]|作者|(?:文章|信息|稿件|本文)?[来來]源于?"
    r"|(?:发布|發[布佈]|发表|更新)(?:时间|時間|日期|者|人)"
    r"|(?:浏览|点击|阅读|访问)(?:次数|量|数)?|字[号体]|审核|校对)"
    r"\s*[:：]"
)
CONTROL = re.compile(
    r"^\W{0,3}(?:分享[到至]|分享\W*$|[上下]一[篇条條页頁則](?!\w.*。)"
    r"|打印(?:本[页文]|\W*$)|关闭(?:窗口|本页|\W*$)|返回(?:顶部|首页|列表)"
    r"|(?:[您你]?(?:当前|现在|所在)的?|您的)位置(?=\W*$|.*(?:[首主]页|[>＞→»]))"
    r"|今天是\s?\d|扫一扫|我要(?:评论|纠错)|(?:本文)?(?:关键[词字]|标签)\s*[:：]"
    r"|(?:advertisement|广告|share(?: this\b.{0,12})?|loading)\W*$"
    r"|tags?:|(?:read more|related|see also):)",
    re.IGNORECASE,
)
FURTHER_READING = re.compile(
    r"\W{0,3}(?:(?:相[关關]|推[荐薦]|延伸|[热熱][门門点]|更多|精彩)(?:新[闻聞]|[阅閱][读讀]|文章"
    r"|[报報][道導]|推[荐薦]|[链连][接结]|[资資][讯訊]|[专專][题題])"
    r"|猜你喜欢|[网網]友[评評][论論]"
    r"|related(?: \w+)?|you (?:may|might) also like|leave a (?:reply|comment))\W{0,3}",
    re.IGNORECASE,
)
ATTACHMENT = re.compile(
    r"^附件|^\W*https?://|\.(?:pdf|ofd|docx?|xlsx?|pptx?|wps|zip|rar|7z)\b", re.IGNORECASE
)
_NEXT = (
    r"[下后後]一?[页頁]|(?:点击)?(?:加载|载入|显示)更多|next(?: page)?|older(?: posts)?|load more"
)
NEXT_PAGE = re.compile(rf"\W*(?:{_NEXT})\W*|\s*[>›»＞]{{1,2}}\s*", re.IGNORECASE)
PAGER_CONTROL = re.compile(
    rf"\W*(?:{_NEXT}|(?:[上前]一?|尾|末|最[后後]一)[页頁]|第? ?\d{{1,3}} ?[页頁]?"
    r"|(?:prev|previous|last)(?: page)?)\W*|\s*[<‹«＜>›»＞]{1,2}\s*",
    re.IGNORECASE,
)
FILE = re.compile(
    r"\.(?:pdf|ofd|docx?|xlsx?|pptx?|wps|zip|rar|7z)\b"
    r"|(?:\bdown\.|down(?:load|file)|attach|get_?file)[^/]{0,20}\?",
    re.IGNORECASE,
)
