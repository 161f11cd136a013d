"""The parts of a <title>, and the name of a site among them."""

import re

# A bare hyphen separates only beside Chinese: not in "COVID-19" or "2023-2024".
SEPARATOR = re.compile(
    r"(\s*[|｜丨]\s*|\s+(?:[-–—·»>/]+|::)\s+|-{2,}|(?<![a-z\d])_+|_+(?![a-z\d])|_(?=[^\0-\x7f])"
    r"|(?<=[^\0-\x7f])[-－–](?!\d)|[-－–](?=[^\0-\x7f]))",
    re.IGNORECASE,
)
SITE_ENDING = re.compile(
    r"(?:[网網站报報局厅部委院校馆会]|大[学學]|政府|公司|集团|中心|门户|[频頻]道|在线|论坛|\.(?:com|cn|net|org))$"
)
SITE_NAME = 14  # characters, at most, of a part that is taken for a site's name by its ending
HOME = re.compile(
    r"\W*(?:返回|[网網]站|本站|学[校院])?[首主] ?[页頁]\W*|\W*home ?(?:page)?\W*", re.I
)
_LONGEST_NAME = 60  # characters: the full name of an institute in English
_PUNCTUATION = re.compile(r"[\W_]+")
_COUNTED = "(?:学?年度?|[届级期批次号周月日])"
NUMBERING = re.compile(
    rf"(?:(?:第?\d+|第[一二三四五六七八九十百]+){_COUNTED}|(?<![第\d])\d+)(?:[春秋]季(?:学期)?)?"
)
_AROUND_A_NAME = re.compile(
    r"^\W*(?:[欢歡]迎您?(?:[访訪][问問]|光[临臨]|[来來]到|[进進]入)?|welcome to(?: the)?)\W*"
    r"|\W*(?:[欢歡]迎[您你]|(?:官方|门户)?[网網]站|官[网網]|[首主][页頁])?[\s!！.。:：]*$",
    re.IGNORECASE,
)
# What an editor leaves in a new page.
PLACEHOLDER = re.compile(
    r"untitled(?: document| page)?|[无無][标標][题題](?:文[档件]|[页頁])?|insert title here"
    r"|(?:new page|新建网页) ?\d*",
    re.IGNORECASE,
)
_NO_NAME = re.compile(rf"index|default|document|{PLACEHOLDER.pattern}|\W*", re.IGNORECASE)
_UNIT = re.compile(r"(?:[处處室所系办辦]|平台|服务)$")
_PARENT = re.compile(r"(?:大[学學]|政府|集团|university)$", re.IGNORECASE)


def letters(text: str) -> str:
    """The text in lower case, without spaces or punctuation, for comparing titles."""
    return _PUNCTUATION.sub("", text).lower()


def unnumbered(folded: str) -> str:
    """A title's letters, less what tells editions apart: 2025年招生简章 gives 招生简章."""
    return letters(NUMBERING.sub("", folded))


def has_in_order(text: str, characters: str) -> bool:
    """Whether the text has all the characters in this order, adjacent or not."""
    place = 0
    for character in characters:
        place = text.find(character, place) + 1
        if not place:
            return False
    return True


def parts_of(title: str) -> list[str]:
    return [part for piece in SEPARATOR.split(title)[::2] if (part := piece.strip())]


def looks_like_a_site(text: str) -> bool:
    return len(text) <= SITE_NAME and bool(SITE_ENDING.search(text))


def is_parent_body(name: str) -> bool:
    """Whether it names an organisation whose units have their own sites, which may name it too."""
    return bool(_PARENT.search(name))


def is_name_of_a_body(name: str) -> bool:
    return len(name) > 2 and bool(
        SITE_ENDING.search(name) or _UNIT.search(name) or _PARENT.search(name)
    )


def without_greeting(title: str) -> str:
    """A title less its greeting: 欢迎访问化学学院网站！ gives 化学学院."""
    return _AROUND_A_NAME.sub("", title)


def site_name_in(title: str) -> str:
    """The name that a home page's title gives its site: the unit's, if it also has its parent's."""
    parts = (without_greeting(part) for part in parts_of(title) if not HOME.fullmatch(part))
    names = [name for name in parts if len(name) <= _LONGEST_NAME and not _NO_NAME.fullmatch(name)]

    def fitness(name: str) -> tuple[bool, bool]:
        return is_name_of_a_body(name), not is_parent_body(name)

    return max(names, key=fitness, default="")
