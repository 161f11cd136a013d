"""Excel, through calamine: a block for each row."""

from collections.abc import Iterator
from io import BytesIO

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from seospider.core.page import Role, TextBlock
from seospider.core.text import tidy
from seospider.pipelines.extract.files.titles import useful
from seospider.pipelines.extract.unreadable import UnreadableError, encrypted


def blocks(body: bytes) -> Iterator[TextBlock]:
    try:
        with CalamineWorkbook.from_filelike(BytesIO(body)) as workbook:
            for sheet in workbook.sheets_metadata:
                if sheet.visible == SheetVisibleEnum.Visible:
                    yield from _sheet(workbook, sheet.name)
    except PasswordError as error:
        raise encrypted() from error
    except CalamineError as error:
        if "limit exceeded" in str(error):  # it has no exception of its own
            raise UnreadableError(f"oversized: {error}") from error
        raise


def _sheet(workbook: CalamineWorkbook, name: str) -> Iterator[TextBlock]:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    if not sheet.height:
        return
    if heading := useful(name):
        yield TextBlock(heading, Role.HEADING)
    for row in sheet.iter_rows():
        if text := tidy(" ".join(_shown(cell) for cell in row if cell != "")):
            yield TextBlock(text)


def _shown(cell: object) -> str:
    """Every number is a float, telephone numbers too. Excel shows 15 digits of it."""
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
