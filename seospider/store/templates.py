"""Each site's template, and the pages that it was worked out from."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import msgspec

from seospider.core.audience import Audience
from seospider.store.database import AMONG, Database, json_list

_TEXTS = msgspec.json.Decoder(frozenset[str])


class Template(NamedTuple):
    """What a site's pages have in common."""

    # The blocks to drop, with their counts zeroed: from its content, by place and text, and from
    # around it, by text alone.
    content: frozenset[tuple[str, str]] = frozenset()
    aside: frozenset[str] = frozenset()
    titles: frozenset[str] = frozenset()  # titles that many different pages share
    name: str = ""
    namer: int | None = None  # a page that gives the site that name
    name_audience: Audience = Audience.NOBODY  # the widest audience whose pages may show the name


class Templates:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, site: str) -> tuple[Template, int]:
        """The template, and the number of pages that it was learnt from."""
        sql = "SELECT template, learnt_from FROM templates WHERE site = ?"
        encoded, learnt_from = self._db.execute(sql, (site,)).fetchone() or ("[]", 0)
        return msgspec.json.decode(encoded, type=Template), learnt_from

    def pages(self, site: str) -> dict[int, frozenset[str]]:
        """The pages that the template was learnt from, each with the blocks it keeps indexed."""
        rows = self._db.execute("SELECT id, kept FROM template_pages WHERE site = ?", (site,))
        return {id_: _TEXTS.decode(kept) for id_, kept in rows}

    def kept_on(self, site: str, id_: int) -> frozenset[str]:
        sql = "SELECT kept FROM template_pages WHERE site = ? AND id = ?"
        return _TEXTS.decode(self._db.value(sql, site, id_) or "[]")

    def save(
        self, site: str, template: Template, learnt_from: int, pages: Mapping[int, frozenset[str]]
    ) -> None:
        """A site without pages is left without rows."""
        self._db.execute("DELETE FROM templates WHERE site = ?", (site,))
        self._db.execute("DELETE FROM template_pages WHERE site = ?", (site,))
        if pages:
            row = (site, msgspec.json.encode(template), learnt_from)
            self._db.execute("INSERT INTO templates VALUES (?, ?, ?, 0)", row)
            self._db.executemany(
                "INSERT INTO template_pages VALUES (?, ?, ?)",
                ((site, id_, msgspec.json.encode(kept)) for id_, kept in pages.items()),
            )

    def outdate(self, ids: Iterable[int]) -> None:
        """Have the templates that rest on these pages learnt again, without waiting for more."""
        sites = f"SELECT site FROM template_pages WHERE id {AMONG}"
        sql = f"UPDATE templates SET learnt_from = 0, learnt_at = 0 WHERE site IN ({sites})"
        self._db.execute(sql, (json_list(ids),))

    def note_current(self, site: str, revision: int) -> None:
        self._db.execute("UPDATE templates SET learnt_at = ? WHERE site = ?", (revision, site))

    def sites_revised(self, after: int) -> list[str]:
        """The sites with a page revised since then, and since their template was last current.

        The second half of the union finds the site of a page whose URL has been deleted.
        """
        return self._db.column(
            "SELECT site FROM ("
            " SELECT name AS site, revision FROM revisions CROSS JOIN pages USING (id)"
            " CROSS JOIN sites ON sites.id = pages.site WHERE revision > ?1 UNION ALL"
            " SELECT site, revision FROM revisions CROSS JOIN template_pages USING (id)"
            " WHERE revision > ?1"
            ") LEFT JOIN templates USING (site)"
            " GROUP BY site HAVING max(revision) > ifnull(learnt_at, 0)",
            after,
        )
