"""PowerPoint, OpenDocument, .xlsb and the body of a .doc or an RTF, through anydoc's model."""

from collections.abc import Iterable, Iterator

import anydoc

from seospider.core.page import Form, Role, Shape, TextBlock
from seospider.core.text import tidy
from seospider.pipelines.extract.files.tables import row
from seospider.pipelines.extract.list_items import list_item
from seospider.pipelines.extract.unreadable import UnreadableError, encrypted


def blocks(body: bytes, extension: str) -> Iterator[TextBlock]:
    try:
        document = anydoc.to_document(body, anydoc.format_from_extension(extension))
    except anydoc.EncryptedError as error:
        raise encrypted() from error
    except anydoc.ResourceLimitError as error:
        raise UnreadableError(f"oversized: {error}") from error
    yield from _flattened(document.blocks)
    for note in document.notes:
        yield from _flattened(note.blocks)


def _flattened(parts: Iterable[anydoc.Block], depth: int = 1) -> Iterator[TextBlock]:
    for place, part in enumerate(parts):
        if table := part.table:
            for slots in table.grid:
                cells = (_flattened(slot.cell.blocks if slot.cell else ()) for slot in slots)
                yield from row(cells, place)
        elif listing := part.list:
            for number, item in enumerate(listing.items, listing.start):
                form = list_item(depth, number, listing.marker.replace("_", "-"))
                for block in _flattened(item.blocks, depth + 1):
                    yield block._replace(form=block.form or form)
                    form = form._replace(shape=Shape.MORE_OF_ITEM)
        elif quoted := part.blocks:
            yield from _flattened(quoted)
        else:
            runs = part.content or []
            if text := tidy(part.text or _text(runs)):
                role = Role.HEADING if part.kind == "heading" else Role.CONTENT
                heading = Form(Shape.HEADING, part.level) if part.level else None
                yield TextBlock(text, role, _emphasis(runs), form=heading)


def _text(runs: Iterable[anydoc.Inline]) -> str:
    return "".join(
        " " if run.kind == "line_break" else run.text or _text(run.content or ()) for run in runs
    )


def _emphasis(runs: Iterable[anydoc.Inline]) -> tuple[str, ...]:
    stressed = (run for run in runs if (style := run.style) and (style.bold or style.italic))
    return tuple(filter(None, (tidy(run.text or "") for run in stressed)))
