"""Why some bytes give no page."""

from collections.abc import Iterator
from contextlib import contextmanager

from seospider.core.page import label


class NotADocumentError(Exception):
    """An image, an archive, a script or the like."""


class UnreadableError(Exception):
    """A document whose text we cannot get at.

    The message starts with "encrypted", "scanned", "damaged" or "oversized".
    """


def encrypted() -> UnreadableError:
    return UnreadableError("encrypted: it needs a password")


@contextmanager
def damaged_on_error() -> Iterator[None]:
    """A parser fed a broken file may raise anything, and a Rust panic is not an `Exception`."""
    try:
        yield
    except (UnreadableError, MemoryError, ImportError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        said = label(str(error)) or type(error).__name__
        raise UnreadableError(f"damaged: {said}") from error
