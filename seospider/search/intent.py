"""What a query is after, besides pages that have its words."""

import re
from dataclasses import dataclass, replace

from seospider.core.text import fold
from seospider.core.titles import letters
from seospider.index.analysis.lexicon import Lexicon
from seospider.index.backend import IndexReader
from seospider.index.document import Zone
from seospider.index.query.conditions import Condition, Equals, Phrase, any_of
from seospider.search.pins import Pins
from seospider.search.units import Directory

# These say how a thing is asked for, or in what form it is wanted.
_MANNER = re.compile(
    r"^(?:请问|最新的?(?=..))|(?<=..)(?:官方网站|官网|首页|主页|下载|图片|照片)$"
    r"|怎么办(?!\w)|怎么样?|怎样|如何|是什么|是谁|找谁|在哪[里儿]?|有哪些|有没有|能不能|可不可以"
    r"|(?<=..)[吗呢][?？]?$"
)
_EDITION = re.compile(r"\d|第[一二三四五六七八九十]")


@dataclass(frozen=True, slots=True)
class Intent:
    subject: str  # the query's loose text, less the words that only steer
    wordings: tuple[str, ...] = ()  # its letters, also with synonyms
    pins: tuple[str, ...] = ()  # the addresses that the owner wants first, in order
    home: str = ""  # the address of the home page that it names
    site: str = ""  # that of the unit which it names before a subject
    subject_in_unit: str = ""

    @property
    def invited(self) -> Condition:
        """The pages that are hits even if they have none of its words."""
        return any_of(*(Equals("url", url) for url in (*self.pins, self.home) if url))

    @property
    def names_an_edition(self) -> bool:
        return bool(_EDITION.search(self.subject))


def intent_of(
    text: str, reader: IndexReader, lexicon: Lexicon, directory: Directory, pins: Pins
) -> Intent:
    typed = fold(text)
    bare = _MANNER.sub(" ", typed).strip()
    # Where a title has them too, as 最新公告 does, such words are part of a name.
    steers = bare != typed and len(letters(bare)) > 1
    subject = bare if steers and not reader.count(Phrase.of(typed, Zone.TITLE)) else text
    wordings = tuple(filter(None, map(letters, (fold(subject), *lexicon.paraphrases(subject)))))
    urls = pins.of(text) or pins.of(subject)
    intent = Intent(
        subject, wordings, tuple(url for url in urls if reader.count(Equals("url", url)))
    )
    named = next(filter(None, map(directory.named_in, (bare, *wordings[1:]))), None)
    if named and named.subject:
        return replace(intent, site=named.unit.site, subject_in_unit=named.subject)
    return replace(intent, home=named.unit.home) if named else intent
