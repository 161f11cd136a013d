"""Changing an old store into a current one. `N.sql` takes it from format N - 1 to format N.

A change to `schema.sql` needs a script here and a higher `DATA_FORMAT`. A script holds only SQL:
to have something derived worked out again, it deletes that and resets the note of its progress.
What SQL cannot convert is set aside by a script, and converted here after the last one.
"""

from pathlib import Path

from seospider import DATA_FORMAT
from seospider.store.chunks import cut
from seospider.store.database import Database
from seospider.store.links import Links, links_from
from seospider.store.sites import Sites
from seospider.store.urls import Urls

UPGRADING = "upgrading"  # a note that is true until all that is derived has followed the store


def migrate(db: Database) -> None:
    """All of the scripts or none."""
    with db.transaction():
        for target in range(db.value("PRAGMA user_version") + 1, DATA_FORMAT + 1):
            db.run_script(Path(__file__).with_name(f"{target}.sql").read_text("utf-8"))
            db.execute(f"PRAGMA user_version = {target}")
        if db.value("SELECT 1 FROM sqlite_master WHERE name = 'uncut_links'"):
            _cut_links(db)
        db.execute("REPLACE INTO notes VALUES (?, TRUE)", (UPGRADING,))


def _cut_links(db: Database) -> None:
    links = Links(db, Urls(db, Sites(db)))
    sources = "SELECT id, url FROM urls WHERE EXISTS (SELECT 1 FROM uncut_links WHERE source = id)"
    for source, url in db.execute(sources).fetchall():
        rows = db.execute(
            "SELECT url, anchor, region, nofollow, kind FROM uncut_links"
            " CROSS JOIN urls ON id = target WHERE source = ? ORDER BY position",
            (source,),
        )
        links.write(source, cut(url, links_from(rows)), now=0)
    db.execute("DROP TABLE uncut_links")
