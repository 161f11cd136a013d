"""Changing an old store into a current one. `N.sql` takes it from format N - 1 to format N.

A change to `schema.sql` needs a script here and a higher `FORMAT`. A script holds only SQL: to
have something derived worked out again, it deletes that and resets the note of its progress.
"""

from pathlib import Path

from seospider.store.database import Database

FORMAT = 4
UPGRADING = "upgrading"  # a note that is true until all that is derived has followed the store


def migrate(db: Database) -> None:
    """All of the scripts or none."""
    with db.transaction():
        for target in range(db.value("PRAGMA user_version") + 1, FORMAT + 1):
            db.run_script(Path(__file__).with_name(f"{target}.sql").read_text("utf-8"))
            db.execute(f"PRAGMA user_version = {target}")
        db.execute("REPLACE INTO notes VALUES (?, TRUE)", (UPGRADING,))
