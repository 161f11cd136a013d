"""The stage before the user's: only a page that is to be indexed goes on."""

from seospider.ingest.verdict import is_to_be_indexed
from seospider.pipelines.item import NotAPage, result_of


class ScreenPages:
    """Stops a feed, a login wall, a noindex page or an unreadable file, which is then recorded."""

    def process_item(self, item: object) -> object:
        if (result := result_of(item)) and not is_to_be_indexed(result):
            raise NotAPage("it holds nothing to index")
        return item
