"""Choosing the back end. No other module may import one."""

from importlib.util import find_spec

from seospider.core.errors import InputError
from seospider.core.folder import DataFolder
from seospider.core.lists import entries
from seospider.index.analysis.words import use_library
from seospider.index.backend import Backend
from seospider.index.whoosh.index import WhooshIndex


def open_index(folder: DataFolder) -> Backend:
    """The folder's index, which need not exist yet. Nothing is read or written until it is used."""
    if "SEGMENTER" in (settings := folder.settings()):  # all that cuts words opens an index
        use_library(settings["SEGMENTER"])
    if not settings.get("OPENSEARCH_URL"):
        return WhooshIndex(folder)
    if not find_spec("opensearchpy"):
        raise InputError(
            "OPENSEARCH_URL needs the opensearch extra (in a clone: pip install '.[opensearch]')."
        )
    from seospider.index.opensearch.index import OpenSearchIndex

    return OpenSearchIndex.of(folder)


def has_come_back(folder: DataFolder, index: Backend) -> bool:
    """Whether the index was last on a cluster, and has yet to be built in the folder again."""
    return index.is_embedded and folder.receipt.exists()


def forget_other_index(folder: DataFolder, index: Backend) -> None:
    """Abandon the other back end's index, which would fall behind and keep removed pages. Call it
    once `index` has caught up."""
    if not index.is_embedded:
        WhooshIndex(folder).delete()
    elif folder.receipt.exists():
        from seospider.index.opensearch.receipt import leave

        leave(folder)
        folder.receipt.unlink(missing_ok=True)


def left_behind(folder: DataFolder) -> list[str]:
    """A message for each index that has the folder's pages, and that it no longer writes to."""
    return [
        f"The OpenSearch index {name} has this folder's pages as they were, and whoever searches "
        "it still finds what has been removed or hidden since. Point settings.toml at it again "
        f"and run `seospider reindex`, or delete it there and then from {folder.left_behind}."
        for _, name in entries(folder.left_behind)
    ]
