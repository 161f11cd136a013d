"""A self-hosted search engine for Chinese websites."""

import warnings
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from seospider.admin.importing import import_records
    from seospider.audit.inspector import Inspector
    from seospider.core.errors import InputError, NoIndexError, RemoteIndexError, SeospiderError
    from seospider.core.page import Page
    from seospider.pipelines.extract.html import extract
    from seospider.search.engine import SearchEngine
    from seospider.search.results import Hit, Passage, Results

__version__ = "0.2.0"
DATA_FORMAT = 4  # a new one needs a migration, and a new version
__all__ = [
    "Hit",
    "InputError",
    "Inspector",
    "NoIndexError",
    "Page",
    "Passage",
    "RemoteIndexError",
    "Results",
    "SearchEngine",
    "SeospiderError",
    "extract",
    "import_records",
]

# Imported on first use, so that each command and child process loads only what it needs.
_HOMES = {
    "Hit": "search.results",
    "InputError": "core.errors",
    "Inspector": "audit.inspector",
    "NoIndexError": "core.errors",
    "Page": "core.page",
    "Passage": "search.results",
    "RemoteIndexError": "core.errors",
    "Results": "search.results",
    "SearchEngine": "search.engine",
    "SeospiderError": "core.errors",
    "extract": "pipelines.extract.html",
    "import_records": "admin.importing",
}

# Whoosh and jieba predate these warnings, which Python gives when it first compiles them.
for _category in (SyntaxWarning, DeprecationWarning):
    warnings.filterwarnings("ignore", category=_category, module=r".*[/\\](whoosh|jieba)[/\\]")


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
