"""CSS selectors, as people write them or copy them from a browser."""

import re

from cssselect import HTMLTranslator, SelectorError

_TBODY = re.compile(r"\s*>\s*tbody(?=\s*>)|\s+tbody(?=\s+[^>\s])")


def to_xpath(selector: str) -> str:
    """A selector as XPath, or ValueError. Browsers add tbody to tables, so it is optional."""
    try:
        spellings = dict.fromkeys([selector, _TBODY.sub("", selector)])
        return " | ".join(map(HTMLTranslator().css_to_xpath, spellings))
    except SelectorError as error:
        hint = "XPath, ::text and ::attr are not" if re.search("^\\.?/|::", selector) else error
        raise ValueError(f"must be a CSS selector ({hint})") from None
