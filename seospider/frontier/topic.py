"""A vertical crawl's topic: which pages are on it, and which links promise more."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote

from seospider.core.page import Link, Page
from seospider.core.text import fold
from seospider.index.analysis.words import cut, without_stop_words

TUNNEL = 2  # off-topic pages in a row that the spider passes through
ON_TOPIC = 0.5
TITLE_MENTIONS = 4  # what a mention in the title is worth
MENTION_EVERY = 600  # characters; a page that says it this often is just on topic
# A link's OPIC cash is multiplied by e to these powers: if its anchor or URL names the topic, if
# its page is on topic, and if the text around it is. Each outweighs the next.
ANCHOR, PARENT, CONTEXT = 8.0, 4.0, 2.0
ANCHOR_WORDS = 2  # the most words that earn ANCHOR, as one may be all over a site
EXAMPLE_WORDS = 8


class Topic:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = [fold(word) for word in words]

    def _mentions(self, text: str) -> Counter[str]:
        folded = fold(text)
        return +Counter({word: folded.count(word) for word in self._words})

    def relevance(self, page: Page) -> float:
        """The page's relevance to the topic, from 0 to 1. Its anchor texts do not count."""
        text = page.text
        labels = "\n".join(link.anchor for link in page.links if link.anchor in text)
        mentions = self._mentions(text) - self._mentions(labels)
        mentions += self._mentions(f"{page.title}\n" * TITLE_MENTIONS)
        if len(mentions) < len(self._words) // 3:  # a long list of words describes one subject
            return 0.0
        return mentions.total() / (mentions.total() + max(len(text) / MENTION_EVERY, 1))

    def promises(self, page: Page, links: Sequence[Link]) -> list[float]:
        """Each link's topic score, a power of e. From `ANCHOR` up, the link names the topic."""
        inherited = PARENT * self.relevance(page)
        passages = "\n".join(block.text for block in page.blocks if self._mentions(block.text))
        return [
            inherited
            + ANCHOR * min(self._words_naming(link), ANCHOR_WORDS)
            + CONTEXT * bool(link.anchor and link.anchor in passages)
            for link in links
        ]

    def _words_naming(self, link: Link) -> int:
        return len(self._mentions(f"{link.anchor} {unquote(link.url.split('/', 3)[3])}"))


def words_of_examples(pages: Iterable[Page]) -> tuple[str, ...]:
    """The words that the pages use most, and general Chinese least (by jieba's table)."""
    counts: Counter[str] = Counter()
    for page in pages:
        words = without_stop_words(cut(fold(f"{page.title}\n" * TITLE_MENTIONS + page.text)))
        counts.update({w: math.sqrt(n) for w, n in Counter(words).items() if w[1:] and w.isalpha()})
    package = find_spec("jieba")
    assert package and package.origin
    table = Path(package.origin).with_name("analyse").joinpath("idf.txt").read_text("utf-8")
    rarity = {w: float(n) for w, n in map(str.split, table.splitlines()) if w in counts}
    usual = sorted(rarity.values())[len(rarity) // 2] if rarity else 1.0
    ranked = sorted(counts, key=lambda word: (-counts[word] * rarity.get(word, usual), word))
    return tuple(ranked[:EXAMPLE_WORDS])
