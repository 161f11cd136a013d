"""From markup to a tree, without losing the text that libxml2 would and a browser would not."""

import re
from collections.abc import Iterator
from itertools import islice

from lxml import etree

from seospider.core.page import label

Element = etree._Element

BOXES = frozenset(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header html li main menu nav ol p pre "
    "section summary table tbody td th tr ul".split()
)
_GATHERED = "base embed form iframe link meta object script select style time title".split()
# A browser reads on after </body> and </html>, and templates that include whole pages rely on it.
# The tags that do end the page are not matched, which spares most pages a copy.
_EARLY_END = re.compile(rb"</[hHbB](?i:(?:(?<=h)tml|(?<=b)ody)\s*>(?!\s*+(?:</html>\s*+)?\Z))")
# A browser ends an annotation at the next part of its ruby.
_OPEN_ANNOTATION = re.compile(rb"<(r[tp])\b[^<>]*+>[^<]*+(?=<r[btp]\b)")
_NESTING_TAG = re.compile(
    rb"</?(?!(?:a|base|head|img|input|link|meta|script|style|textarea|title)[\s/>])"
    rb"([a-z][^\s/<>]*+)[^<>]*+>",
    re.IGNORECASE,
)


class Tree:
    """A parsed page. One search finds all its metadata elements, such as meta tags and scripts."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self._found: dict[object, list[Element]] = {tag: [] for tag in _GATHERED}
        for element in root.iter(*_GATHERED):
            self._found[element.tag].append(element)

    def all(self, tag: str) -> Iterator[Element]:
        return iter(self._found[tag])


def parse(html: str) -> Element | None:
    # As bytes, because lxml refuses a string that opens with an XML declaration.
    markup = _EARLY_END.sub(b"", html.encode("utf-8", "ignore").replace(b"\0", b"")) or b" "
    if b"<ruby" in markup:
        markup = _OPEN_ANNOTATION.sub(rb"\g<0></\1>", markup)
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    root = etree.fromstring(markup, parser)
    error = parser.error_log.last_error
    if error is not None and error.type_name == "ERR_RESOURCE_LIMIT":
        # libxml2 stops at a depth of 2,048. Give up the structure to keep the text and links.
        return etree.fromstring(_NESTING_TAG.sub(_flattened, markup) or b" ", parser)
    if root is not None:
        _put_footer_rows_last(root)
    return root


def _put_footer_rows_last(root: Element) -> None:
    """Move each <tfoot> to the end of its table, where it is shown. HTML 4 puts it earlier."""
    for foot in [*root.iter("tfoot")]:
        if (table := foot.getparent()) is not None and table.tag == "table":
            table.append(foot)


def _flattened(tag: re.Match[bytes]) -> bytes:
    name = tag[1].decode("latin-1").lower()
    return b"<br>" if name in BOXES or name == "br" else b""


def opening_text(element: Element) -> str:
    """All the text of a link or a label, and only the start of a large box's."""
    return "".join(islice(element.itertext(), 10)).strip()


def read_meta(tree: Tree) -> dict[str, list[str]]:
    """What the meta tags say, by their names in lower case."""
    meta: dict[str, list[str]] = {}
    for tag in tree.all("meta"):
        name = tag.get("name") or tag.get("property") or tag.get("itemprop")
        if name and (content := label(tag.get("content", ""))):
            meta.setdefault(name.strip().lower(), []).append(content)
    return meta


def first(meta: dict[str, list[str]], *names: str) -> str:
    return next((meta[name][0] for name in names if name in meta), "")
