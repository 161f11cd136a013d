"""A self-hosted search engine for Chinese websites."""

import warnings
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from seospider.engine import SearchEngine
    from seospider.index.errors import InputError, NoIndexError, SeospiderError
    from seospider.index.results import Hit, Results
    from seospider.inspector import Inspector
    from seospider.pipelines.markup import extract
    from seospider.pipelines.page import Page

__version__ = "0.1.0"
__all__ = [
    "Hit",
    "InputError",
    "Inspector",
    "NoIndexError",
    "Page",
    "Results",
    "SearchEngine",
    "SeospiderError",
    "extract",
]

# Imported on first use, so that each command and child process loads only what it needs.
_HOMES = {
    "Hit": "index.results",
    "InputError": "index.errors",
    "Inspector": "inspector",
    "NoIndexError": "index.errors",
    "Page": "pipelines.page",
    "Results": "index.results",
    "SearchEngine": "engine",
    "SeospiderError": "index.errors",
    "extract": "pipelines.markup",
}

# Whoosh and jieba predate these warnings, which Python gives when it first compiles them.
for _category in (SyntaxWarning, DeprecationWarning):
    warnings.filterwarnings("ignore", category=_category, module=r".*[/\\](whoosh|jieba)[/\\]")


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
