"""Stage 2: cut the content into words with jieba."""

from dataclasses import replace

from seospider.index.text import fold
from seospider.index.words import cut
from seospider.pipelines.page import Role
from seospider.pipelines.visit import Visit


class Segment:
    def process_item(self, item: Visit) -> Visit:
        if item.page is None:
            return item
        blocks = tuple(
            block._replace(words=" ".join(cut(fold(block.text))))
            if block.role is not Role.ASIDE
            else block
            for block in item.page.blocks
        )
        return replace(item, page=replace(item.page, blocks=blocks))
