-- From format 2 to format 3. Rebuilding the index then fills `changes`.

ALTER TABLE sites ADD COLUMN peak INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sites ADD COLUMN peak_at REAL NOT NULL DEFAULT 0;

CREATE TABLE changes (
    url     TEXT PRIMARY KEY,
    id      INTEGER,
    digest  INTEGER,
    at      REAL NOT NULL
) WITHOUT ROWID;
CREATE INDEX changes_by_id ON changes (id);
CREATE INDEX changes_by_time ON changes (at);

CREATE TABLE gaps (
    began  REAL NOT NULL,
    ended  REAL
);
