"""Furniture: boilerplate that a publisher puts around a text, such as credits and counters.

What is dropped here can no longer tell two pages apart, so a line must pass three tests:

- Shape. All of the line is furniture. 来源：新华社 goes, and 项目：修路 来源：自筹 stays.
- Place. Most furniture stands at the head or the foot. Amid the text, the same words are content.
- Strictness. Some lines, such as 作者：张三, may be either. A reprint on another site often adds
  them, but between two pages of one site they are more likely the point. `strict` keeps them.

The patterns are written for folded text, in which every opening bracket is `(` and `>` is `›`.
They see at most `_LONGEST` characters at a time, so a text takes linear time.
"""

import re
from collections.abc import Collection, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

_LONGEST = 200  # characters; a longer line is never furniture
_SUBTITLES = 2  # lines that may stand between a headline and its byline


class Place(IntEnum):
    HEAD = 0
    MIDDLE = 1
    FOOT = 2


# Labels.
_SOURCE = "(?:文章|信息|稿件|本文|新闻|内容|图片)?来源于?|出处|(?:本文)?转载?自|source"
_CHIEF_EDITOR = "(?:责任|本期|值班|执行|网站)编辑|责编"
_EDITOR = f"{_CHIEF_EDITOR}|编辑|发布[人者]|录入[人者]?|editor"
_STAFF = (
    "撰稿人?|摄影|文字|图片|图文|文案|排版|美编|审核人?|审稿人?|[初复终一二三]审|校对|签发|监制"
    "|(?:学生)?记者|通讯员"
)
_AUTHOR = "(?:本文)?作者|供[稿图](?:单位)?|发布(?:单位|部门|机构)|author"
_POSTED = "(?:发布|发表|发稿)(?:时间|日期)|发[布表]于|published|posted"
_ENTERED = "(?:更新|添加|录入)(?:时间|日期)|updated"  # by the editor, or else a reader's deadline
_WHEN = "时间|日期|date"
_COUNTER = "(?:浏览|点击|阅读|访问|查看)(?:次数|量|数|率)|浏览|点击|人气|views|hits"
_LABEL = (
    f"(?:{_SOURCE}|{_EDITOR}|{_STAFF}|{_AUTHOR}|{_POSTED}|{_ENTERED}|{_WHEN}|{_COUNTER}"
    "|阅读|字[号体]) ?:"
)

# Values.
_IS = " ?[:|丨] ?+"  # WeChat articles write 编辑丨王芳
_GAP = r"[ |/,、;()丨·-]"
_END = rf"(?={_LABEL}|[ |/()丨]|$)"
_DATE = r"\d{4} ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?(?: ?日)?"
_MOMENT = rf"{_DATE}(?: ?\d\d?:\d\d(?::\d\d)?)?"
_COUNT = r"\d[\d,.]{0,12}+ ?万?(?: ?人?次)?"
_URL = r"https?://[!-~]++"
_LETTER = rf'(?:(?!{_LABEL})[\w·.&"-])'
_NAME = rf"{_LETTER}{{1,20}}+(?: [a-z]{{1,20}}+){{0,4}}{_END}"
_NAMES = rf"(?:{_LETTER}{{1,20}}+、){{0,5}}{_NAME}"
_SHORT_NAME = rf"(?:[a-z][a-z\d .-]{{0,40}}+|{_LETTER}{{1,6}}+){_END}"  # too short for a sentence
_PUBLISHER = (
    rf"{_LETTER}{{0,20}}(?:[网站报社刊台号局厅部委院校馆会处室办系]|[大中小]学|政府|中心|频道|在线"
    rf"|新闻|客户端|杂志|微信|微博|原创){_END}"
)
# Two or three characters, and no verdict: 审核：张三, but not 审核：未通过.
_PERSON = rf"(?![不未已待无]|通过|合格|同意|取消|驳回|淘汰|入围)(?:(?!{_LABEL})[一-鿿]){{2,3}}+"
_PEOPLE = rf"(?:{_PUBLISHER} )?{_PERSON}(?:[ 、,]{_PERSON}){{0,9}}{_END}"
# 《人民日报》（2024年03月05日 12版）, or 2019年1月19日 经济日报 第1版.
_PAPER = r"(?:\( ?\w{2,12} ?\)|[^\W\d]{1,10}(?:报|电讯)(?:海外版)?)"
_DAY = r"(?:\d{4}[-/.年])?\d\d?[-/.月]\d\d?日?"
_EDITION = rf"(?:{_PAPER}[ (]{{0,3}}{_DAY}|{_DAY} ?{_PAPER}) ?第? ?[a-z]?\d\d? ?版"

# Fields: a label with its value.
_COUNTED = (
    rf"(?:{_COUNTER})(?:[ :]{{0,3}}(?:{_COUNT}|\({_COUNT}\))| ?:){_END}"
    rf"|(?:已?阅读|已浏览) ?(?:\d{{1,9}} ?)?次{_END}|{_COUNT} ?(?:浏览|阅读|views){_END}"
)
_CREDITED = "|".join(
    (
        rf"(?:{_SOURCE}){_IS}(?:{_EDITION}|{_URL}|\(\w{{2,12}}\)|{_PUBLISHER}|{_END})|{_EDITION}",
        f"(?:{_EDITOR}){_IS}(?:{_PEOPLE}|{_NAMES}|{_END})",
        f"(?:{_STAFF}){_IS}(?:{_PEOPLE}|{_END})",
        rf"(?:\w{{0,8}}记者|通讯员|摄影) {_PEOPLE}|[文图] ?[/:|丨] ?{_PEOPLE}|摄影报道",
        rf"\w{{2,15}}? ?供[稿图]{_END}",
    )
)
_PUBLISHED = f"(?:{_POSTED})[ :]{{0,3}}(?:{_MOMENT}{_END}|$)"
_CERTAIN_FIELD = f"{_COUNTED}|{_CREDITED}|{_PUBLISHED}"
_AMBIGUOUS_FIELD = "|".join(
    (
        f"(?:{_SOURCE}){_IS}{_SHORT_NAME}",
        f"(?:{_AUTHOR}){_IS}(?:{_PEOPLE}|{_NAMES}|{_END})",
        f"(?:{_ENTERED})[ :]{{0,3}}{_MOMENT}{_END}",
    )
)
# These are furniture only beside one of the above. By itself, 时间：… announces an event.
_ATTENDANT_FIELD = (
    f"(?:(?:{_WHEN}){_IS})?{_MOMENT}|(?:{_SOURCE}){_IS}{_NAMES}|阅读[ :(]{{1,3}}{_COUNT}"
)
_BUTTON = (
    "分享[到至]?:?|打印(?:本[页文]|文章)?|关闭(?:窗口|本页|页面)?|返回(?:顶部|首页|列表)"
    "|收藏(?:本[页文])?|字[号体](?:大小)?:?(?:[ (]{0,3}[大中小][ )]{0,3}){0,3}+|我要纠错"
    "|扫一扫在手机打开当前页面?"
)
_NETWORK = "微信|朋友圈|(?:新浪|腾讯)?微博|qq(?:空间|好友)?|人人网|豆瓣|更多"
_FIELDS = f"(?:{_CERTAIN_FIELD}|{_AMBIGUOUS_FIELD}|{_ATTENDANT_FIELD}|{_BUTTON}|{_GAP})++"

_TRAIL = r"(?:位置 ?: ?)?(?:\w{0,4}[首主]页|home) ?(?:-?›|[»→/])[^。,]*"
_BREADCRUMB = (
    r"\W{0,3}(?:[您你]?(?:当前|现在|所在)(?:所在)?的?|[您你]的)位置是?[ :›]{1,4}"
    rf"(?=.{{0,12}}(?:[首主]页|›))[^。,]*+|{_TRAIL}正文"
)
_NEIGHBOURS = r"\W{0,3}(?:[上下前后]一[篇条则]|previous|next) ?:.*+|(?:[上下]一[篇条页]|[ |()])++"
_TOOLBAR = rf"{_GAP}*+(?:{_BUTTON})(?:{_BUTTON}|{_NETWORK}|{_GAP})*+"
_ORIGINAL = (
    rf"\(?(?:原(?:标题|题为?) ?:.*+|(?:原文|本文|文章|新闻)(?:链接|地址|网址) ?: ?(?:{_URL})?)"
)

# A disclaimer is made of these clauses and nothing else.
_US = "(?:本(?:网站?|站|平台|号|公众号)|我们)"
_DISCLAIMING = (
    rf"{_US}?转载(?:此文|本文|该文|文章)?",
    r"(?:本文|文章|本文内容)(?:系|为)?(?:转载?自|来源于|摘自|转载)[^,。]{0,20}",
    rf"{_US}?(?:转载)?[^,。]{{0,8}}(?:传递|传播|分享)(?:更多)?(?:信息|资讯)(?:之?目的|之用)?",
    r"(?:文章|本文)?(?:版权|著作权)(?:均|仍)?(?:归|属于?)[^,。]{1,15}所有|版权所有",
    r"(?:如|若)(?:有|涉及?)[^,。]{0,6}(?:侵权|版权)(?:问题)?(?:请[^,。]{0,12}(?:删除|联系|处理))?",
    rf"请(?:及时)?(?:联系|告知|通知){_US}?删除|请(?:及时)?与{_US}联系|{_US}将(?:及时|立即)(?:删除|处理)",
    rf"并?不(?:代表|意味着){_US}[^,。]{{0,25}}(?:观点|立场|真实性|描述)(?:负责)?",
    r"(?:本文|文章)?(?:内容|观点)?仅代表作者(?:本人|个人)?的?观点",
    r"未经[^,。]{0,15}(?:许可|授权|允许),?(?:不得|禁止|请勿|严禁)转载|(?:如需)?转载,?请注明[^,。]{0,15}",
)
_DISCLAIMER = (
    r"\(?(?:(?:免责|版权|特别|转载)?声明[:)] ?)?"
    rf"(?:(?:仅供(?:参考|学习交流),)?(?:{'|'.join(_DISCLAIMING)})(?:,仅供(?:参考|学习交流))?"
    r"(?:[,;。.!)] ?|$))++\)?"
)


class _Rule(NamedTuple):
    places: Collection[Place]
    whole_line: re.Pattern[str]
    containing: re.Pattern[str]
    ambiguous: bool  # such a line may also be content


def _rule(
    places: Collection[Place], whole_line: str, containing: str = "", *, ambiguous: bool = False
) -> _Rule:
    return _Rule(places, re.compile(whole_line), re.compile(containing), ambiguous)


_HEAD, _FOOT, _ENDS, _ANYWHERE = {Place.HEAD}, {Place.FOOT}, {Place.HEAD, Place.FOOT}, set(Place)
_RULES = (
    _rule(_ANYWHERE, f"{_BREADCRUMB}|{_NEIGHBOURS}|{_TOOLBAR}"),
    _rule(_ANYWHERE, _FIELDS, containing=f"{_COUNTED}|{_CHIEF_EDITOR}"),
    _rule(_ENDS, _FIELDS, containing=_CERTAIN_FIELD),
    _rule(_ENDS, _FIELDS, containing=_AMBIGUOUS_FIELD, ambiguous=True),
    _rule(_ENDS, f"{_DISCLAIMER}|{_ORIGINAL}|{_GAP}++"),
    _rule(_HEAD, _TRAIL, ambiguous=True),  # or an instruction: 首页→个人中心→缴费
    _rule(_HEAD, rf"(?=\d+[-/.]){_MOMENT}"),  # at the foot, it is the date of signature
    _rule(_FOOT, r"[( -]*+(?:全文完|完|(?:the )?end)[) -]*+"),
)
# Credits that share a line with the text: 本报讯（记者 张三）…, and …。（来源：青岚日报）
_OPENING = re.compile(
    rf"(?:\w{{1,10}}[网报社]讯(?=[ (:]):? ?|(?:{_CREDITED}) |\((?:(?:{_CREDITED})[ |/]*+)++\) ?)*+"
)
_ANY_BREADCRUMB = re.compile(f"{_BREADCRUMB}|{_TRAIL}")
_ANY_LABEL = re.compile(_LABEL)
_ANY_DATE = re.compile(_DATE)
_SUBTITLE = re.compile(r"[^。:]{1,40}")


def is_furniture(line: str, place: Place, *, strict: bool) -> bool:
    return len(line) <= _LONGEST and _meets_a_rule(" ".join(line.split()), place, strict)


@lru_cache(maxsize=10_000)  # a site repeats its furniture
def _meets_a_rule(line: str, place: Place, strict: bool) -> bool:
    return any(
        rule.whole_line.fullmatch(line) and rule.containing.search(line)
        for rule in _RULES
        if place in rule.places and not (strict and rule.ambiguous)
    )


def is_breadcrumb(line: str) -> bool:
    return len(line) <= _LONGEST and _ANY_BREADCRUMB.fullmatch(line) is not None


def has_credit_label(line: str) -> bool:
    """Whether it has a label such as 来源：, whatever else it holds."""
    return len(line) <= _LONGEST and _ANY_LABEL.search(line) is not None


def without_furniture(lines: Sequence[str], title: str, *, strict: bool) -> list[str]:
    """The folded lines of a text, less its furniture and any repeat of its title at the head."""
    kept: list[str] = []
    for line in lines:
        place = Place.HEAD if not kept or _may_be_byline(line, kept) else Place.MIDDLE
        if not (is_furniture(line, place, strict=strict) or (line == title and not kept)):
            kept.append(line)
    while kept and is_furniture(kept[-1], Place.FOOT, strict=strict):
        kept.pop()
    if kept:
        kept[0] = _without_opening_credit(kept[0])
        kept[-1] = _without_closing_credit(kept[-1], strict=strict)
    return kept


def _may_be_byline(line: str, above: Sequence[str]) -> bool:
    only_subtitles = len(above) <= _SUBTITLES and all(map(_SUBTITLE.fullmatch, above))
    return only_subtitles and has_credit_label(line)


def _without_opening_credit(line: str) -> str:
    credit = _OPENING.match(line, endpos=_LONGEST)
    return line[credit.end() :] if credit else line


def _without_closing_credit(line: str, *, strict: bool) -> str:
    """A date stays, since it may belong to the sentence before: 成绩即将公布。发布时间：…"""
    text, stop, rest = line.rpartition("。")
    is_credit = stop and is_furniture(rest, Place.FOOT, strict=strict)
    return text + stop if is_credit and not _ANY_DATE.search(rest) else line
