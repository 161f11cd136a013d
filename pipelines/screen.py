"""The stage before the user's: only a page that is to be indexed goes on."""

from seospider.ingest.verdict import is_to_be_indexed
from seospider.pipelines.item import NotAPage, result_of
from seospider.pipelines.stage import Stage


class ScreenPages(Stage):
    """Stops a feed, a login wall, a noindex page or an unreadable file, which is then recorded."""

    def process_item(self, item: object) -> object:
        self._spider.open_tasks.note_arrival(item)
        if (result := result_of(item)) and not is_to_be_indexed(result):
            raise NotAPage("it holds nothing to index")
        return item
