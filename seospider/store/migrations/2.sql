-- From format 1 to format 2.

-- `urls` loses `listed_in`. SQLite 3.26 cannot drop a column, so the table is made again.
CREATE TEMP TABLE old_urls AS SELECT * FROM urls;
DROP TABLE urls;
CREATE TABLE urls (
    id          INTEGER PRIMARY KEY,
    url         TEXT NOT NULL UNIQUE,
    address     TEXT,
    site        INTEGER NOT NULL REFERENCES sites,
    class       TEXT NOT NULL,
    reason      TEXT NOT NULL,
    detail      TEXT NOT NULL DEFAULT '',
    depth       INTEGER NOT NULL,
    found_on    INTEGER REFERENCES urls,
    modified    REAL,
    value       REAL NOT NULL DEFAULT 0,
    priority    REAL NOT NULL DEFAULT 0,
    strayed     INTEGER NOT NULL DEFAULT 0,
    family      TEXT,
    first_seen  REAL NOT NULL,
    due         REAL NOT NULL DEFAULT 0,
    attempts    INTEGER NOT NULL DEFAULT 0,
    status      INTEGER,
    fetched_at  REAL,
    seconds     REAL,
    rank        REAL
);
INSERT INTO urls SELECT id, url, address, site, class, reason, detail, depth, found_on, modified, value,
    priority, strayed, family, first_seen, due, attempts, status, fetched_at, seconds, rank FROM old_urls;
CREATE INDEX queue ON urls (site, priority DESC) WHERE class = 'waiting';
CREATE INDEX redirects ON urls (detail) WHERE reason = 'redirect';
CREATE INDEX urls_by_site ON urls (site, reason);

ALTER TABLE sites ADD COLUMN down_since REAL;
ALTER TABLE sites ADD COLUMN trouble TEXT NOT NULL DEFAULT '';
ALTER TABLE sites ADD COLUMN refreshing INTEGER NOT NULL DEFAULT 0;
ALTER TABLE urls ADD COLUMN unlinked_since REAL;
ALTER TABLE urls ADD COLUMN mode INTEGER NOT NULL DEFAULT 0;

ALTER TABLE urls RENAME value TO cash;
ALTER TABLE urls RENAME strayed TO off_topic_hops;
ALTER TABLE families RENAME barren TO no_new_content;
ALTER TABLE families RENAME paid TO had_new_content;
ALTER TABLE schedule RENAME doubted TO pending;
ALTER TABLE schedule RENAME watch TO state;

INSERT INTO notes SELECT 'clock', max(
    (SELECT ifnull(max(fetched_at), 0) FROM urls),
    (SELECT ifnull(max(started), 0) FROM runs)
);

-- Every robots.txt is read again. Format 1 said so by a time of 0.
ALTER TABLE robots ADD COLUMN expires REAL NOT NULL DEFAULT 0;
UPDATE robots SET fetched_at = (SELECT value FROM notes WHERE name = 'clock') WHERE NOT fetched_at;

-- Where a seed redirects is no longer stored as a seed.
DELETE FROM seeds WHERE json_extract(seed, '$.redirected_from') NOT NULL;

CREATE TABLE mentions (
    source  TEXT NOT NULL,
    target  TEXT NOT NULL,
    kind    TEXT NOT NULL,
    PRIMARY KEY (source, target, kind)
) WITHOUT ROWID;
CREATE INDEX mentions_by_target ON mentions (target);
INSERT INTO mentions SELECT feeds.url, urls.url, 'entry'
    FROM old_urls AS urls JOIN feeds ON feeds.id = listed_in;
DROP TABLE old_urls;
INSERT INTO mentions SELECT page.url, form.url, 'form'
    FROM urls AS form JOIN urls AS page ON page.id = form.found_on
    WHERE form.reason = 'behind a form';
-- What named each feed was not kept, so its own origin stands in until that is read again.
INSERT INTO mentions SELECT substr(url, 1, instr(url, '/') + 1) || site, url, 'feed' FROM feeds;

-- Format 1 left out changes that it took for counters, so a 304 would vouch for the wrong text.
UPDATE feeds SET etag = '', last_modified = '', digest = 0;
UPDATE schedule SET state = CAST(json_set(CAST(state AS TEXT), '$[9]', '', '$[10]', '') AS BLOB);

CREATE TABLE removals (
    address    TEXT NOT NULL,
    is_prefix  INTEGER NOT NULL,
    request    TEXT NOT NULL,
    digest     INTEGER,
    PRIMARY KEY (is_prefix, address)
) WITHOUT ROWID;
CREATE INDEX removals_by_digest ON removals (digest);
INSERT OR IGNORE INTO removals
    SELECT address, false, address, NULL FROM (
        SELECT CASE WHEN rest LIKE 'www.%' THEN substr(rest, 5) ELSE rest END AS address
        FROM (SELECT substr(url, instr(url, '/') + 2) AS rest FROM urls WHERE reason = 'removed')
    );
-- A removed page keeps its links now, so that what was found through it stays reachable.
INSERT OR IGNORE INTO links
    SELECT found_on, row_number() OVER (PARTITION BY found_on) - 1, id, '', 0, reason = 'nofollow'
    FROM urls WHERE reason != 'behind a form'
    AND found_on IN (SELECT id FROM urls WHERE reason = 'removed');

ALTER TABLE links ADD COLUMN kind INTEGER NOT NULL DEFAULT 0;
CREATE INDEX pagers ON links (source, target, kind) WHERE kind IN (1, 2);
ALTER TABLE pages ADD COLUMN paging BLOB;
ALTER TABLE pages ADD COLUMN matches TEXT;
ALTER TABLE pages ADD COLUMN rules INTEGER NOT NULL DEFAULT 0;
CREATE INDEX selected ON pages (site, matches) WHERE matches NOT NULL;
CREATE INDEX lists ON pages (site, paging) WHERE paging NOT NULL;

CREATE TABLE scans (
    page      INTEGER NOT NULL REFERENCES urls,
    address   TEXT NOT NULL,
    filetype  TEXT NOT NULL,
    digest    BLOB,
    target    TEXT NOT NULL,
    site      TEXT NOT NULL,
    due       REAL,
    tries     INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (page, address)
) WITHOUT ROWID;
CREATE INDEX scans_by_address ON scans (address);
CREATE INDEX scans_by_digest ON scans (digest);
CREATE INDEX scans_to_fetch ON scans (site, due) WHERE due NOT NULL;

CREATE TABLE transcripts (
    digest  BLOB NOT NULL UNIQUE,
    sheets  BLOB NOT NULL DEFAULT '[]',
    text    TEXT NOT NULL DEFAULT '',
    done    INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE unread_files (digest BLOB PRIMARY KEY, body BLOB NOT NULL);

CREATE TRIGGER scan_deleted AFTER DELETE ON scans BEGIN
    DELETE FROM transcripts
        WHERE digest = old.digest AND NOT EXISTS (SELECT 1 FROM scans WHERE digest = old.digest);
END;
CREATE TRIGGER scan_changed AFTER UPDATE OF digest ON scans BEGIN
    DELETE FROM transcripts
        WHERE digest = old.digest AND NOT EXISTS (SELECT 1 FROM scans WHERE digest = old.digest);
END;
CREATE TRIGGER transcript_deleted AFTER DELETE ON transcripts BEGIN
    DELETE FROM unread_files WHERE digest = old.digest;
END;

INSERT INTO scans (page, address, filetype, target, site, due)
    SELECT urls.id, ifnull(address, url), 'pdf', ifnull(address, url), name, 0
    FROM urls JOIN sites ON sites.id = site WHERE reason = 'unreadable' AND detail LIKE 'scanned%';

DROP TABLE seen;
CREATE TABLE seen (
    fingerprint  INTEGER PRIMARY KEY,
    owner        INTEGER NOT NULL REFERENCES urls
);
CREATE INDEX seen_by_owner ON seen (owner);

CREATE TRIGGER address_only_changed AFTER UPDATE OF reason ON urls
WHEN old.reason != new.reason
    AND (old.reason IN ('robots', 'unreadable') OR new.reason IN ('robots', 'unreadable'))
BEGIN
    REPLACE INTO revisions (id) VALUES (new.id);
END;

CREATE TRIGGER mode_changed AFTER UPDATE OF mode ON urls WHEN old.mode != new.mode BEGIN
    REPLACE INTO revisions (id) VALUES (new.id);
    INSERT OR IGNORE INTO relinked SELECT target FROM links WHERE source = new.id;
END;

CREATE TRIGGER url_deleted AFTER DELETE ON urls BEGIN
    DELETE FROM seen WHERE owner = old.id;
    DELETE FROM links WHERE target = old.id;
    REPLACE INTO revisions (id) SELECT old.id WHERE old.reason IN ('robots', 'unreadable');
END;

-- Templates, copies and ranks are worked out again.
DELETE FROM notes WHERE name IN ('templates at', 'compared at', 'copies published', 'ranked at');
DELETE FROM templates;
DROP TABLE sketches;
DROP TABLE bands;
DROP TABLE copies;
CREATE TABLE template_pages (
    site  TEXT NOT NULL,
    id    INTEGER NOT NULL,
    kept  BLOB NOT NULL,
    PRIMARY KEY (site, id)
) WITHOUT ROWID;
CREATE INDEX template_pages_by_id ON template_pages (id);
CREATE TABLE signatures (
    id          INTEGER PRIMARY KEY REFERENCES urls,
    digest      INTEGER NOT NULL,
    variant     INTEGER NOT NULL,
    url         TEXT NOT NULL,
    canonical   TEXT,
    credits     INTEGER NOT NULL,
    published   TEXT,
    first_seen  REAL NOT NULL
);
CREATE INDEX signatures_by_digest ON signatures (digest);
CREATE TABLE ungrouped (digest INTEGER PRIMARY KEY);
CREATE TABLE duplicates (
    id         INTEGER PRIMARY KEY REFERENCES urls,
    digest     INTEGER NOT NULL,
    original   INTEGER NOT NULL,
    canonical_rank  INTEGER NOT NULL
);
CREATE INDEX duplicates_by_digest ON duplicates (digest);
