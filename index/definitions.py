"""Where a text defines a short form: 大学生创新训练计划（以下简称“大创”）."""

import re
from collections.abc import Iterator

from seospider.core.text import fold

LONGEST_NAME = 30  # characters of a long form
DEFINITION = re.compile(
    r'[)"]?\s?[(,]\s?(?:以下|下文)?[均统]?(?:简称|下称)为?:?\s?["(]?([^\W_]{2,12})(?![^\W_])'
)


def definitions_in(text: str) -> Iterator[tuple[str, str]]:
    """Each short form, and the text before it that ends with its long form. Both are folded."""
    if any(sign in text for sign in ("简称", "下称", "簡稱", "下稱")):
        for found in DEFINITION.finditer(folded := fold(text)):
            yield found[1], folded[max(found.start() - LONGEST_NAME, 0) : found.start()]
