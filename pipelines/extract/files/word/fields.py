"""Word's EQ field, which keeps the text that it shows among its instructions.

It sets pinyin over a character, a number in a circle, or two lines in the height of one:
`EQ \\* jc2 \\o\\ad(\\s\\up 9(róng),镕)` shows 镕.
"""

import re

_EQUATION = re.compile(r"\s*eq\s", re.IGNORECASE)
_RUBY = re.compile(r"\\\* ?jc\d.*\\s\\(?:up|do) ?\d+\(.*?\)[,;]", re.DOTALL)
_SYNTAX = re.compile(r'\\\* ?(?:"[^"]*"|\w+)|\\[a-z]+ ?-?\d*|[(),;○□△◇]', re.IGNORECASE)


def shown_by(instruction: str) -> str:
    """The text that an EQ field shows. Empty for other fields, which store their result apart."""
    if not (start := _EQUATION.match(instruction)):
        return ""
    return _SYNTAX.sub("", _RUBY.sub("", instruction[start.end() :])).strip()
