import json
from textwrap import dedent

import pytest


@pytest.fixture
def mine(folder):
    """Writes the module `mine` to the data folder, and returns the settings as `-s` takes them."""

    def write(source, **settings):
        folder.path.mkdir(exist_ok=True)
        imports = "import asyncio, time, scrapy\nfrom scrapy.exceptions import *\n"
        (folder.path / "mine.py").write_text(imports + dedent(source))
        return {name: json.dumps(value) for name, value in settings.items()}

    return write
