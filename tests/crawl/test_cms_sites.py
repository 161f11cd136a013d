"""Under default settings, every notice and attachment of each system's site is found."""

import pytest

from seospider import Inspector, SearchEngine
from tests.cms import FILES, NUMBERS, SYSTEMS, day, title
from tests.sites import prose


@pytest.mark.parametrize("name", SYSTEMS)
def test_everything_is_found(cli, serve, folder, found, name):
    cms = SYSTEMS[name]
    site = serve(cms.site())
    cli.crawl(site.url)

    for n in NUMBERS:
        quoted = title(n) if n == 0 else prose(cms.article_path(n), 1)
        assert site.origin + cms.article_path(n) in found(f'"{quoted}"')
    with SearchEngine(folder.path) as engine:
        for n, (kind, called, _) in FILES.items():
            [hit] = engine.search(f'"{called or title(n)}" filetype:{kind}').hits
            assert hit.url == site.origin + cms.file_path(n, kind)
            assert f"{hit.published:%F}" == day(n)
            assert called or hit.title == title(n)
    assert found(f'"{prose("zip", 1)}"') == [site.origin + cms.file_path(2, "zip")]
    inspector = Inspector(folder.path)
    assert inspector.status()["warnings"] == []
    assert [f.url for f in inspector.audit().findings if f.kind == "dead-link"] == []
