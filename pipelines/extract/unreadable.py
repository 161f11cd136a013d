"""The errors for bytes that cannot be read as a page, and ways to skip damaged parts."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from seospider.core.page import Page, label

_T = TypeVar("_T")


class NotADocumentError(Exception):
    """An image, a program, a script or the like."""


class UnreadableError(Exception):
    """A document whose text we cannot get at.

    The message starts with "encrypted", "scanned", "damaged", "oversized" or "archive".
    """


class NoTextError(UnreadableError):
    def __init__(self, page: Page) -> None:
        super().__init__("scanned or blank: it holds no text")
        self.page = page  # with no blocks, for OCR to fill


def encrypted() -> UnreadableError:
    return UnreadableError("encrypted: it needs a password")


@contextmanager
def damaged_on_error() -> Iterator[None]:
    """Report whatever a parser raises as damage, even a Rust panic, which is no `Exception`."""
    try:
        yield
    except (UnreadableError, MemoryError, ImportError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        said = label(str(error)) or type(error).__name__
        raise UnreadableError(f"damaged: {said}") from error


@contextmanager
def skipped_on_error() -> Iterator[None]:
    """Ignore damage in a part that the file can do without."""
    with suppress(UnreadableError), damaged_on_error():
        yield


def undamaged(parts: Iterable[Iterator[_T]]) -> Iterator[list[_T]]:
    """What each of some lazy readers gives, if anything. One broken part does not spoil the others.

    If nothing at all can be read, the damage is reported.
    """
    damage, any_read = None, False
    for part in parts:
        try:
            with damaged_on_error():
                items = list(part)
        except UnreadableError as error:
            damage = error
        else:
            if items:
                any_read = True
                yield items
    if damage and not any_read:
        raise damage


def intact(part: Iterable[_T]) -> list[_T]:
    """What a lazy reader gives before it meets any damage."""
    items = []
    with skipped_on_error():
        for item in part:
            items.append(item)
    return items
