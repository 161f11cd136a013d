-- Times are seconds since 1970.

CREATE TABLE notes (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

CREATE TABLE seeds (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    url     TEXT NOT NULL UNIQUE,
    seed    TEXT NOT NULL  -- JSON
);

CREATE TABLE sites (
    id       INTEGER PRIMARY KEY,
    name     TEXT NOT NULL UNIQUE,     -- the host, with its port unless that is the default
    terms    TEXT NOT NULL DEFAULT '', -- the rules that its URLs were last judged under
    weight   REAL NOT NULL DEFAULT 0,  -- from 0 to 1
    next_at  REAL NOT NULL DEFAULT 0   -- the site's clock: no request before this
);

CREATE TABLE robots (
    origin      TEXT PRIMARY KEY,
    body        BLOB NOT NULL,
    fetched_at  REAL NOT NULL
);

CREATE TABLE urls (
    id          INTEGER PRIMARY KEY,
    url         TEXT NOT NULL UNIQUE,  -- the key
    address     TEXT,                  -- what to request, where that differs from the key
    site        INTEGER NOT NULL REFERENCES sites,
    class       TEXT NOT NULL,
    reason      TEXT NOT NULL,
    detail      TEXT NOT NULL DEFAULT '',
    depth       INTEGER NOT NULL,      -- clicks from the nearest seed
    found_on    INTEGER REFERENCES urls,
    first_seen  REAL NOT NULL,
    due         REAL NOT NULL DEFAULT 0,
    attempts    INTEGER NOT NULL DEFAULT 0,
    status      INTEGER,
    fetched_at  REAL,
    seconds     REAL,
    rank        REAL                   -- PageRank, where the mean is 1
);
CREATE INDEX queue ON urls (site, depth) WHERE class = 'waiting';
CREATE INDEX urls_by_site ON urls (site, reason);

CREATE TABLE snapshots (
    id            INTEGER PRIMARY KEY REFERENCES urls,
    content_type  TEXT NOT NULL,
    body          BLOB NOT NULL  -- zstd
);

CREATE TABLE pages (
    id    INTEGER PRIMARY KEY REFERENCES urls,
    page  BLOB NOT NULL  -- zstd of JSON, without the links
);

CREATE TABLE links (
    source    INTEGER NOT NULL REFERENCES urls,
    position  INTEGER NOT NULL,
    target    INTEGER NOT NULL REFERENCES urls,
    anchor    TEXT NOT NULL,
    region    INTEGER NOT NULL,
    nofollow  INTEGER NOT NULL,
    PRIMARY KEY (source, position)
) WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target);

-- The latest change to each page. The index remembers the last revision that it holds.
CREATE TABLE revisions (
    revision  INTEGER PRIMARY KEY AUTOINCREMENT,
    id        INTEGER NOT NULL UNIQUE REFERENCES urls
);

-- Pages that gained or lost links, whose anchor text the index has yet to hear of.
CREATE TABLE relinked (id INTEGER PRIMARY KEY REFERENCES urls);
