"""A page's content as Markdown, with the tables of GitHub's dialect."""

import re
from collections.abc import Iterator
from itertools import groupby, zip_longest
from typing import NamedTuple

from seospider.core.page import Form, Page, Role, Shape, TextBlock

_INLINE = re.compile(r"[\\`*\[\]<|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
# Where a backslash keeps a line from opening a block, or a heading from losing its end.
_BLOCK = re.compile(r"^(?=[#>+=-])|^\d{1,9}(?=[.)](?: |$))|(?<= )(?=#+$)")
_GROUPS = {Shape.MORE_OF_ITEM: Shape.ITEM, Shape.MORE_OF_ROW: Shape.ROW}


class _Marker(NamedTuple):
    number: int | None
    delimiter: str

    def __str__(self) -> str:
        return "-" if self.number is None else f"{self.number}{self.delimiter}"

    def followed_by(self, number: int | None) -> "_Marker":
        """The next item's marker. Markdown renumbers a list, unless the delimiter changes."""
        if self.number is None or number == self.number + 1:
            return _Marker(number, self.delimiter)
        return _Marker(number, ")" if self.delimiter == "." else ".")


def to_markdown(page: Page) -> str:
    content = page.content
    runs = groupby(content, _group_of)
    return "\n\n".join(_WRITERS[shape](list(blocks)) for (shape, _), blocks in runs)


def _group_of(block: TextBlock) -> tuple[Shape, int | None]:
    form = _form_of(block)
    shape = _GROUPS.get(form.shape, form.shape)
    return shape, form.number if shape in (Shape.ROW, Shape.CODE) else None


def _form_of(block: TextBlock) -> Form:
    return block.form or Form(Shape.HEADING if block.role is Role.HEADING else Shape.PARAGRAPH)


def _led(block: TextBlock) -> str:
    """A block's text with its list label in front, unless the author has typed that too."""
    lead = _form_of(block).lead
    return lead + block.text.removeprefix(lead)


def _escaped(text: str) -> str:
    return _BLOCK.sub(r"\g<0>\\", _INLINE.sub(r"\\\g<0>", text))


def _paragraphs(blocks: list[TextBlock]) -> str:
    return "\n\n".join(_escaped(block.text) for block in blocks)


def _headings(blocks: list[TextBlock]) -> str:
    """Markdown headings. Level 1 is for the title, so an unknown level becomes 2."""
    return "\n\n".join(f"{'#' * (_form_of(b).level or 2)} {_escaped(_led(b))}" for b in blocks)


def _code(blocks: list[TextBlock]) -> str:
    code = "\n".join(_form_of(block).verbatim or block.text for block in blocks).lstrip("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}\n{code}\n{fence}"


def _list(blocks: list[TextBlock]) -> str:
    lines, markers = list[str](), list[_Marker]()  # the latest marker at each open depth
    for block in blocks:
        shape, level, number, *_ = _form_of(block)
        if shape is Shape.MORE_OF_ITEM:
            lines += ["", "    " * min(level, len(markers)) + _escaped(block.text)]
            continue
        depth = min(max(level - 1, 0), len(markers))
        if not markers[depth:] and number not in (None, 1):
            lines.append("")  # or Markdown would read it as more of the line above
        before = markers[depth] if markers[depth:] else _Marker(None, ".")
        markers[depth:] = [marker := before.followed_by(number)]
        text = _led(block) if number is None else block.text.removeprefix(f"{number}. ")
        lines.append(f"{'    ' * depth}{marker} {_escaped(text)}")
    return "\n".join(lines).lstrip("\n")


def _table(blocks: list[TextBlock]) -> str:
    return table_of([*map(_form_of, blocks)])


def table_of(lines_of_rows: list[Form]) -> str:
    """A Markdown table. Markdown needs a header row, so the first row serves as one."""
    head, *body = rows = [*_rows(lines_of_rows)]
    width = max(map(len, rows))
    lines = [[*map(_escaped, head), *[""] * (width - len(head))], ["---"] * width]
    lines += ([*map(_escaped, row), *[""] * (width - len(row))] for row in body)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _rows(forms: list[Form]) -> Iterator[tuple[str, ...]]:
    row: tuple[str, ...] = ()
    for form in forms:
        if row and form.shape is Shape.ROW:
            yield row
            row = ()
        row = tuple(" ".join(filter(None, parts)) for parts in zip_longest(row, form.cells))
    yield row


_WRITERS = {
    Shape.PARAGRAPH: _paragraphs,
    Shape.HEADING: _headings,
    Shape.CODE: _code,
    Shape.ITEM: _list,
    Shape.ROW: _table,
}
