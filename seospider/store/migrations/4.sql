-- From format 3 to format 4.

ALTER TABLE sites ADD COLUMN session_parameters TEXT NOT NULL DEFAULT '';
ALTER TABLE pages ADD COLUMN cut TEXT;
ALTER TABLE changes ADD COLUMN was_public INTEGER NOT NULL DEFAULT 0;
ALTER TABLE urls ADD COLUMN intranet INTEGER;
ALTER TABLE urls ADD COLUMN ceiling INTEGER NOT NULL DEFAULT 3;

-- A site that goes by a private address is settled here, and any other by its next response.
UPDATE schedule SET next_visit = 0 WHERE id IN (
    SELECT min(id) FROM urls WHERE reason = 'indexed' GROUP BY site
);
UPDATE urls SET intranet = true WHERE fetched_at NOT NULL AND site IN (
    SELECT id FROM sites WHERE name || ':' GLOB 'localhost:*'
        OR name GLOB '[[]::1]*' OR name GLOB '[[]f[cde][0-9a-f][0-9a-f]:*'
        OR (NOT name GLOB '*[a-z]*' AND (
            name GLOB '127.*' OR name GLOB '10.*' OR name GLOB '192.168.*'
            OR name GLOB '172.1[6-9].*' OR name GLOB '172.2[0-9].*' OR name GLOB '172.3[01].*'
        ))
);

-- What `remove --undo` puts back.
CREATE TABLE removed_pages (
    id    INTEGER PRIMARY KEY REFERENCES urls,
    page  BLOB NOT NULL  -- zstd of JSON: see RemovedPage
);

-- The rows that were imported: see store/records.py.
CREATE TABLE records (
    id       INTEGER PRIMARY KEY REFERENCES urls,
    source   TEXT NOT NULL,
    digest   INTEGER,  -- of the row, so that it need not be read again
    overlay  BLOB      -- JSON, if the record only adds to a crawled page
);
CREATE INDEX records_by_source ON records (source, digest);

-- The files whose audience is narrower than their own, because of the pages that link to them.
CREATE TABLE narrowed_files (
    id        INTEGER PRIMARY KEY REFERENCES urls,
    audience  INTEGER NOT NULL
);

DROP TRIGGER mode_changed;
DROP TRIGGER url_deleted;

-- `migrate` cuts the old links into chunks, and then drops their table.
DROP INDEX pagers;
ALTER TABLE links RENAME TO uncut_links;

-- A page's links are cut into chunks, and the pages of a site share those that they repeat.
CREATE TABLE chunks (
    id           INTEGER PRIMARY KEY,
    fingerprint  INTEGER UNIQUE  -- null once it has lost a link, so that no new page takes it
);

CREATE TABLE chunk_links (
    chunk     INTEGER NOT NULL REFERENCES chunks,
    place     INTEGER NOT NULL,  -- within the chunk
    target    INTEGER NOT NULL REFERENCES urls,
    anchor    TEXT NOT NULL,
    region    INTEGER NOT NULL,
    nofollow  INTEGER NOT NULL,
    kind      INTEGER NOT NULL,
    vote      INTEGER NOT NULL,  -- whether it carries cash and rank: see store/chunks.py
    PRIMARY KEY (chunk, place)
) WITHOUT ROWID;
CREATE INDEX chunk_links_by_target ON chunk_links (target);
CREATE INDEX pagers ON chunk_links (chunk, target, kind) WHERE kind IN (1, 2);

CREATE TABLE page_chunks (
    source  INTEGER NOT NULL REFERENCES urls,
    start   INTEGER NOT NULL,  -- the position of the chunk's first link on the page
    chunk   INTEGER NOT NULL REFERENCES chunks,
    PRIMARY KEY (source, start)
) WITHOUT ROWID;
CREATE INDEX page_chunks_by_chunk ON page_chunks (chunk);

CREATE VIEW links AS
    SELECT source, start + place AS position, target, anchor, region, nofollow, kind, start, place
    FROM page_chunks JOIN chunk_links USING (chunk);

CREATE TRIGGER access_changed AFTER UPDATE OF mode, intranet, ceiling ON urls
WHEN (old.mode != new.mode OR old.ceiling != new.ceiling
        OR ifnull(old.intranet, false) != ifnull(new.intranet, false))
    AND (EXISTS (SELECT 1 FROM links WHERE source = new.id)
        OR EXISTS (SELECT 1 FROM revisions WHERE id = new.id))
BEGIN
    REPLACE INTO revisions (id) VALUES (new.id);
    INSERT OR IGNORE INTO relinked SELECT target FROM links WHERE source = new.id;
END;

CREATE TRIGGER url_deleted AFTER DELETE ON urls BEGIN
    DELETE FROM seen WHERE owner = old.id;
    UPDATE chunks SET fingerprint = NULL
        WHERE id IN (SELECT chunk FROM chunk_links WHERE target = old.id);
    DELETE FROM chunk_links WHERE target = old.id;
    DELETE FROM narrowed_files WHERE id = old.id;
    DELETE FROM removed_pages WHERE id = old.id;
    DELETE FROM records WHERE id = old.id;
    REPLACE INTO revisions (id) SELECT old.id WHERE old.reason IN ('robots', 'unreadable');
END;

CREATE TEMP TABLE old_removals AS SELECT *, coalesce(
    (SELECT min(url) FROM urls WHERE url IN (
        'http://' || old.address, 'http://www.' || old.address,
        'https://' || old.address, 'https://www.' || old.address
    )),
    'http://' || address
) AS url FROM removals AS old;
DROP TABLE removals;
CREATE TABLE removals (
    address    TEXT NOT NULL,     -- `url` without its scheme and `www.`
    url        TEXT NOT NULL,
    is_prefix  INTEGER NOT NULL,
    request    TEXT NOT NULL,
    digest     INTEGER,
    went_with  TEXT,
    at         REAL,
    user       TEXT,
    lifted     REAL,
    reason     TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (is_prefix, address)
) WITHOUT ROWID;
CREATE INDEX removals_by_digest ON removals (digest);
INSERT INTO removals (address, url, is_prefix, request, digest)
    SELECT address, url, is_prefix,
        ifnull((SELECT min(url) FROM old_removals WHERE address = old.request), 'http://' || request),
        digest
    FROM old_removals AS old;

-- A template now has its blocks' places, and the page that gives the site its name.
DELETE FROM templates;
ALTER TABLE templates ADD COLUMN learnt_at INTEGER NOT NULL DEFAULT 0;
DELETE FROM notes WHERE name = 'templates at';
CREATE INDEX cut ON pages (site, cut) WHERE cut NOT NULL;

ALTER TABLE pages RENAME COLUMN lot TO url_hash;
DROP INDEX pages_by_lot;
CREATE INDEX pages_by_url_hash ON pages (site, url_hash);

-- Duplicates are judged by other digests, so every page is signed again.
DELETE FROM notes WHERE name = 'compared at';
