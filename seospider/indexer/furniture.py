"""Furniture: what a publisher puts around a text, such as credits, counters and breadcrumbs.

Whatever is dropped here can no longer tell two pages apart, so the rules are strict: a field needs
both a known label and a value of the right shape. 来源：新华社 goes; 资金来源：自筹 stays.

The patterns are written for folded text, in which every opening bracket is `(` and `>` is `›`.
Each repeat in them is bounded or possessive, so that they take linear time.
"""

import re

_LONGEST = 200  # characters; a longer line is never furniture as a whole

_COLON = " ?: ?"
_GAP = r"[ |/,、;()丨·-]"
_DATE = r"\d{4} ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?(?: ?日)?"
_TIME = r"(?: ?\d\d?:\d\d(?::\d\d)?)?"

# Labels that are furniture wherever they stand.
_SOURCE = "(?:文章|信息|稿件|本文|新闻|内容|图片)?来源于?|(?:本文)?转载?自|source"
_EDITOR = "(?:责任|本期|值班|执行|网站)?编辑|责编|发布[人者]|录入[人者]?|editor"
_POSTED = "(?:发布|发表|发稿|更新|添加|录入)(?:时间|日期)|发[布表]于|published|posted|updated"
_COUNTER = "(?:浏览|点击|阅读|访问|查看)(?:次数|量|数|率)|浏览|点击|人气|views|hits"
# Labels that a form or a table may use for what it says.
_AUTHOR = "(?:本文)?作者|供稿(?:单位)?|发布(?:单位|部门|机构)|author"
_STAFF = "撰稿人?|摄影|文字|图片|审核人?|审稿人?|[初复终一二三]审|校对|(?:学生)?记者|通讯员"
_WHEN = "时间|日期|date"

_LABEL = f"(?:{_SOURCE}|{_EDITOR}|{_POSTED}|{_COUNTER}|{_AUTHOR}|{_STAFF}|{_WHEN}|阅读|字[号体]) ?:"
_LETTER = rf"(?:(?!{_LABEL})[\w·.&-])"
_ENDS = rf"(?={_LABEL}|[ |/()丨]|$)"
_NAME = rf"{_LETTER}{{1,20}}+(?: [a-z]{{1,20}}+){{0,4}}{_ENDS}"
_NAMES = rf"(?:{_LETTER}{{1,20}}+、){{0,5}}{_NAME}"
# Two or three characters, and no verdict: 审核：张三, but not 审核：未通过.
_PERSON = rf"(?![不未已待无]|通过|合格|同意|取消|驳回)(?:(?!{_LABEL})[一-鿿]){{2,3}}+"
_PEOPLE = rf"{_PERSON}(?:[ 、,]{_PERSON}){{0,9}}{_ENDS}"
_COUNT = r"\d[\d,.]{0,12}+ ?万?(?: ?人?次)?"

_FIELD = "|".join(
    (
        f"(?:{_SOURCE}){_COLON}(?:{_NAMES}|{_ENDS})",
        f"(?:{_EDITOR}){_COLON}(?:{_PEOPLE}|{_NAMES}|{_ENDS})",
        f"(?:{_POSTED})[ :]{{0,3}}{_DATE}{_TIME}{_ENDS}",
        rf"(?:{_COUNTER})(?:[ :]{{0,3}}(?:{_COUNT}|\({_COUNT}\))| ?:){_ENDS}",
        rf"(?:已?阅读|已浏览) ?(?:\d{{1,9}} ?)?次{_ENDS}|{_COUNT} ?(?:浏览|阅读|views){_ENDS}",
    )
)
_BYLINE_FIELD = "|".join(
    (
        f"(?:{_AUTHOR}){_COLON}(?:{_PEOPLE}|{_NAMES}|{_ENDS})",
        rf"(?:{_STAFF}){_COLON}(?:{_PEOPLE}|{_ENDS})",
        rf"(?:\w{{0,8}}记者|通讯员|摄影) {_PEOPLE}|[文图]/{_PEOPLE}|摄影报道",
        rf"阅读[ :(]{{1,3}}{_COUNT}",
    )
)
_STAMP = f"(?:(?:{_WHEN}){_COLON})?{_DATE}{_TIME}"
_BUTTON = (
    "分享[到至]?:?|打印(?:本[页文]|文章)?|关闭(?:窗口|本页|页面)?|返回(?:顶部|首页|列表)|收藏(?:本[页文])?"
    "|字[号体](?:大小)?:?(?:[ (]{0,3}[大中小][ )]{0,3}){0,3}+|我要纠错"
)
_NETWORK = "微信|朋友圈|(?:新浪|腾讯)?微博|qq(?:空间|好友)?|人人网|豆瓣|更多"

_ANY_FIELD = re.compile(_FIELD)
# Fields within a line. After a list's number, as in "2. 来源：自筹", a label belongs to the text.
_FIELDS = re.compile(rf"(?<![^ |(。丨])(?<![.、)] )(?:{_FIELD})(?: ?(?:{_FIELD}))*+")
_ASIDES = re.compile(
    rf"\((?:(?:{_FIELD}|{_BYLINE_FIELD})[ |/]{{0,3}}+){{1,8}}+\)"  # (记者 张三 摄影 李四)
    r"|^\w{1,10}[网报社]讯(?=[ (:])"  # 本报讯
)
_BYLINE = re.compile(rf"(?:{_FIELD}|{_BYLINE_FIELD}|{_BUTTON}|{_GAP})*+")
_DATED_BYLINE = re.compile(rf"(?:{_FIELD}|{_BYLINE_FIELD}|{_STAMP}|{_BUTTON}|{_GAP})*+")
_TIMESTAMP = re.compile(rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?{_TIME}")
_NAVIGATION = re.compile(
    "|".join(
        (
            r"\W{0,3}(?:[您你]?(?:当前|现在|所在)(?:所在)?的?|[您你]的)位置是?[ :›]{1,4}"
            r"(?=.{0,12}(?:[首主]页|›))[^。,]*+",
            r"(?:位置 ?: ?)?(?:\w{0,4}[首主]页|home) ?(?:-?›|[»→/])[^。,]*+",
            r"\W{0,3}(?:[上下前后]一[篇条则]|previous|next) ?:.*+",
            rf"{_GAP}*+(?:{_BUTTON})(?:{_BUTTON}|{_NETWORK}|{_GAP})*+",
            r"(?:[上下]一[篇条页]|[ |()])++",
        )
    )
)
# A disclaimer is a sentence made of these clauses and nothing else.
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
_DISCLAIMER = re.compile(
    r"\(?(?:(?:免责|版权|特别|转载)?声明[:)] ?)?"
    rf"(?:(?:仅供(?:参考|学习交流),)?(?:{'|'.join(_DISCLAIMING)})(?:,仅供(?:参考|学习交流))?"
    r"(?:[,;。.!)] ?|$))++\)?"
)
_SENTENCE_END = re.compile("(?<=。)")


def without_furniture(text: str, title: str = "") -> str:
    """A folded text, less its furniture and any repeat of its folded title at the top."""
    lines = (" ".join(line.split()) for line in text.split("\n"))
    sentences = [
        sentence.strip()
        for line in lines
        if not _is(_NAVIGATION, line)
        for sentence in _SENTENCE_END.split(line)
    ]
    kept = [*filter(None, map(_without_fields, sentences))]
    # An author or a date by itself is furniture only at an end, and a date only at the top:
    # at the bottom it is the date of signature.
    while kept and _is(_BYLINE, kept[-1]):
        kept.pop()
    for start, sentence in enumerate(kept):
        if not (sentence == title or _is(_BYLINE, sentence) or _is(_TIMESTAMP, sentence)):
            return "\n".join(kept[start:])
    return ""


def _without_fields(sentence: str) -> str:
    # Beside a source or a counter, an author and a date are furniture too.
    if _is(_DISCLAIMER, sentence) or (_is(_DATED_BYLINE, sentence) and _ANY_FIELD.search(sentence)):
        return ""
    return _FIELDS.sub("", _ASIDES.sub("", sentence)).strip()


def _is(rule: re.Pattern[str], text: str) -> bool:
    return len(text) <= _LONGEST and rule.fullmatch(text) is not None
