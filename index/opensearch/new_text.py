"""Adding a batch's text to the partition's dictionaries."""

from dataclasses import replace

from seospider.index.analysis.documents import Analysed, analyse
from seospider.index.document import Document
from seospider.index.opensearch.batch import Batch
from seospider.index.opensearch.dictionary import Dictionary, download
from seospider.index.opensearch.pages import StoredPage


class NewText:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._parts: list[Dictionary] = []

    def add(self, pages: list[StoredPage], analysed: list[Analysed]) -> None:
        """Call it before the pages are written. A page already indexed adds only new lines."""
        documents = [page.document for page in pages]
        held = self._batch.read_pages(document.id for document in documents)
        old = {page.document.id: page.document for page in held if not page.document.address_only}
        new = [
            self._added_to(old[document.id], document) if document.id in old else whole
            for document, whole in zip(documents, analysed, strict=True)
        ]
        self._parts.append(Dictionary.of(new))

    def _added_to(self, old: Document, new: Document) -> Analysed:
        known = {old.title, *old.text.split("\n")}
        text = "\n".join(line for line in (new.title, *new.text.split("\n")) if line not in known)
        added = replace(new, title="", text=text, words=None, precut=None)
        return analyse(added, self._batch.manifest.checkpoint.segmenter)

    def write(self) -> None:
        """Write one dictionary, merged with each earlier one that is at most twice its size."""
        if not any(part.terms for part in self._parts):
            return
        batch, new = self._batch, Dictionary.merged(self._parts)
        kept = [*batch.manifest.dictionaries]
        while kept and kept[-1].grams <= 2 * len(new.grams):
            old = kept.pop()
            new = Dictionary.merged([download(batch.cluster, batch.partition, old), new])
            batch.discard_afterwards(old.ids())
        stored, items = new.as_items(batch.manifest.mark)
        batch.send(items)
        batch.change(dictionaries=(*kept, stored))
