-- Times are seconds since 1970.

CREATE TABLE notes (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

CREATE TABLE seeds (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    url     TEXT NOT NULL UNIQUE,
    seed    TEXT NOT NULL  -- JSON
);

CREATE TABLE sites (
    id           INTEGER PRIMARY KEY,
    name         TEXT NOT NULL UNIQUE,      -- the host, with its port unless that is the default
    terms        TEXT NOT NULL DEFAULT '',  -- a digest of the rules its URLs were judged under
    next_at      REAL NOT NULL DEFAULT 0,   -- politeness: no request before this
    weight       REAL NOT NULL DEFAULT 0,
    merit        REAL NOT NULL DEFAULT 0,   -- the mix that its queue is sorted by
    slope        REAL NOT NULL DEFAULT 0,
    price        REAL,                      -- of a revisit: see ingest/recrawl/intervals.py
    plan_price   REAL NOT NULL DEFAULT 0,   -- the price and the ranks when all of its pages
    plan_ranks   INTEGER NOT NULL DEFAULT 0,  -- were last planned
    dropped      INTEGER NOT NULL DEFAULT 0,
    down_since   REAL,                      -- set during an outage
    trouble      TEXT NOT NULL DEFAULT '',  -- its failing response
    refreshing   INTEGER NOT NULL DEFAULT 0,  -- refresh=all was asked for, and is not done yet
    -- Its record: see SiteRecord.
    endorsement  REAL NOT NULL DEFAULT 0,
    answers      INTEGER NOT NULL DEFAULT 0,
    failures     INTEGER NOT NULL DEFAULT 0,
    spent        INTEGER NOT NULL DEFAULT 0,
    pages        INTEGER NOT NULL DEFAULT 0,
    novel        INTEGER NOT NULL DEFAULT 0,
    wasted       INTEGER NOT NULL DEFAULT 0,
    searchable   INTEGER NOT NULL DEFAULT 0,
    revisits     INTEGER NOT NULL DEFAULT 0,
    changes      INTEGER NOT NULL DEFAULT 0,
    peak         INTEGER NOT NULL DEFAULT 0,  -- the most searchable pages that it has had of late
    peak_at      REAL NOT NULL DEFAULT 0,  -- when it last had nearly as many
    session_parameters  TEXT NOT NULL DEFAULT ''  -- names, joined by &: see ingest/sessions.py
);

CREATE TABLE endorsements (
    site    TEXT NOT NULL,
    domain  TEXT NOT NULL,
    weight  REAL NOT NULL,
    PRIMARY KEY (site, domain)
) WITHOUT ROWID;

CREATE TABLE feeds (
    id             INTEGER PRIMARY KEY,
    url            TEXT NOT NULL UNIQUE,
    site           TEXT NOT NULL,
    due            REAL NOT NULL DEFAULT 0,
    etag           TEXT NOT NULL DEFAULT '',
    last_modified  TEXT NOT NULL DEFAULT '',
    digest         INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX feeds_by_site ON feeds (site, due);

-- Fingerprints of the phrases and links that each site has shown, for detecting traps.
CREATE TABLE seen (
    fingerprint  INTEGER PRIMARY KEY,
    owner        INTEGER NOT NULL REFERENCES urls  -- the first to show it
);
CREATE INDEX seen_by_owner ON seen (owner);

CREATE TABLE families (
    site    TEXT NOT NULL,
    family  TEXT NOT NULL,
    no_new_content  INTEGER NOT NULL,
    had_new_content    INTEGER NOT NULL,
    PRIMARY KEY (site, family)
) WITHOUT ROWID;

CREATE TABLE robots (
    origin      TEXT PRIMARY KEY,
    body        BLOB NOT NULL,
    fetched_at  REAL NOT NULL,
    expires     REAL NOT NULL DEFAULT 0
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
    modified    REAL,                  -- according to a sitemap or a feed
    cash        REAL NOT NULL DEFAULT 0,
    priority    REAL NOT NULL DEFAULT 0,
    off_topic_hops     INTEGER NOT NULL DEFAULT 0,  -- off-topic pages in a row on the way here
    family      TEXT,                  -- set if every link to it is suspect of being a trap
    first_seen  REAL NOT NULL,
    due         REAL NOT NULL DEFAULT 0,
    attempts    INTEGER NOT NULL DEFAULT 0,
    status      INTEGER,
    fetched_at  REAL,
    seconds     REAL,
    rank        REAL,                  -- PageRank, where the mean is 1
    unlinked_since  REAL,              -- set while no path from a seed leads to it
    mode        INTEGER NOT NULL DEFAULT 0,  -- of its last fetch: see FetchMode
    intranet    INTEGER,               -- whether that was from a private address, if it is known
    ceiling     INTEGER NOT NULL DEFAULT 3  -- the widest Audience that it can have until fetched again
);
CREATE INDEX queue ON urls (site, priority DESC) WHERE class = 'waiting';
CREATE INDEX redirects ON urls (detail) WHERE reason = 'redirect';
CREATE INDEX urls_by_site ON urls (site, reason);

-- These two states are in the index without having a page.
CREATE TRIGGER address_only_changed AFTER UPDATE OF reason ON urls
WHEN old.reason != new.reason
    AND (old.reason IN ('robots', 'unreadable') OR new.reason IN ('robots', 'unreadable'))
BEGIN
    REPLACE INTO revisions (id) VALUES (new.id);
END;

-- How a page was fetched decides who may see it, and so what it lends to the pages that it links to.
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

-- What `seospider remove` keeps out: see Takedown.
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

CREATE TABLE snapshots (
    id            INTEGER PRIMARY KEY REFERENCES urls,
    content_type  TEXT NOT NULL,
    body          BLOB NOT NULL  -- zstd
);

CREATE TABLE pages (
    id    INTEGER PRIMARY KEY REFERENCES urls,
    site  INTEGER NOT NULL REFERENCES sites,
    url_hash  INTEGER,   -- to draw samples by; HTML pages only
    page  BLOB NOT NULL, -- zstd of JSON, without the links
    -- These repeat parts of `page`, for queries. The first two are JSON, if they say anything.
    paging   BLOB,
    matches  TEXT,
    rules    INTEGER NOT NULL DEFAULT 0,
    cut      TEXT  -- what a limit has left out of its text, if anything
);
CREATE INDEX selected ON pages (site, matches) WHERE matches NOT NULL;
CREATE INDEX cut ON pages (site, cut) WHERE cut NOT NULL;
CREATE INDEX lists ON pages (site, paging) WHERE paging NOT NULL;
CREATE INDEX pages_by_url_hash ON pages (site, url_hash);

CREATE TRIGGER page_added AFTER INSERT ON pages BEGIN
    UPDATE sites SET searchable = searchable + 1 WHERE id = new.site;
END;
CREATE TRIGGER page_purged AFTER DELETE ON pages BEGIN
    UPDATE sites SET searchable = searchable - 1 WHERE id = old.site;
END;

-- What only OCR can read: a notice's pictures, or a scanned file itself.
CREATE TABLE scans (
    page      INTEGER NOT NULL REFERENCES urls,
    address   TEXT NOT NULL,
    filetype  TEXT NOT NULL,  -- of the page
    digest    BLOB,           -- of the bytes, once they have been fetched
    target    TEXT NOT NULL,  -- what to request: the address, or where that redirects
    site      TEXT NOT NULL,  -- of the target
    due       REAL,           -- set while it is to be fetched
    tries     INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (page, address)
) WITHOUT ROWID;
CREATE INDEX scans_by_address ON scans (address);
CREATE INDEX scans_by_digest ON scans (digest);
CREATE INDEX scans_to_fetch ON scans (site, due) WHERE due NOT NULL;

-- One for each distinct file among the scans.
CREATE TABLE transcripts (
    digest  BLOB NOT NULL UNIQUE,
    sheets  BLOB NOT NULL DEFAULT '[]',  -- JSON: the lines of each sheet read so far
    text    TEXT NOT NULL DEFAULT '',    -- the same, as paragraphs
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

CREATE TABLE schedule (
    id          INTEGER PRIMARY KEY REFERENCES urls,
    site        INTEGER NOT NULL REFERENCES sites,
    next_visit  REAL NOT NULL,     -- these three repeat what `state` says, for queries
    interest    REAL NOT NULL,
    pending     INTEGER NOT NULL,
    state       BLOB NOT NULL      -- JSON
);
CREATE INDEX schedule_by_time ON schedule (site, next_visit);
CREATE INDEX schedule_by_interest ON schedule (site, interest) WHERE interest > 0;

CREATE TABLE runs (
    id       INTEGER PRIMARY KEY,
    spider   TEXT NOT NULL,
    started  REAL NOT NULL,
    seconds  REAL,
    fetched  INTEGER,
    ending   TEXT
);

CREATE TABLE templates (
    site         TEXT PRIMARY KEY,
    template     BLOB NOT NULL,  -- JSON
    learnt_from  INTEGER NOT NULL,
    learnt_at    INTEGER NOT NULL DEFAULT 0  -- the last revision that it takes account of
);

-- The pages that each template was worked out from.
CREATE TABLE template_pages (
    site  TEXT NOT NULL,
    id    INTEGER NOT NULL,
    kept  BLOB NOT NULL,  -- JSON: the template's blocks that stay indexed on this page
    PRIMARY KEY (site, id)
) WITHOUT ROWID;
CREATE INDEX template_pages_by_id ON template_pages (id);

-- All that grouping needs to know of each page: see Signature.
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

-- Digests whose pages have changed since they were last grouped.
CREATE TABLE ungrouped (digest INTEGER PRIMARY KEY);

-- Every page that has duplicates. Duplicates of one another share a digest and an original.
CREATE TABLE duplicates (
    id         INTEGER PRIMARY KEY REFERENCES urls,
    digest     INTEGER NOT NULL,  -- of what it says
    original   INTEGER NOT NULL,  -- the first of its group, which may be itself
    canonical_rank  INTEGER NOT NULL   -- its place in the group
);
CREATE INDEX duplicates_by_digest ON duplicates (digest);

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

-- The ways other than a link in which an address is named.
CREATE TABLE mentions (
    source  TEXT NOT NULL,  -- a page's key, a feed's address, or the origin of a robots.txt
    target  TEXT NOT NULL,
    kind    TEXT NOT NULL,
    PRIMARY KEY (source, target, kind)
) WITHOUT ROWID;
CREATE INDEX mentions_by_target ON mentions (target);

-- The latest change to each page. The index remembers the last revision that it holds.
CREATE TABLE revisions (
    revision  INTEGER PRIMARY KEY AUTOINCREMENT,
    id        INTEGER NOT NULL UNIQUE REFERENCES urls  -- which may have been deleted since
);

-- When what is exported of each page last changed, as the indexer saw it.
CREATE TABLE changes (
    url     TEXT PRIMARY KEY,
    id      INTEGER,  -- with `digest`, null once the page has gone
    digest  INTEGER,
    at      REAL NOT NULL,
    was_public  INTEGER NOT NULL DEFAULT 0  -- ever, so that a public copy may hold it
) WITHOUT ROWID;
CREATE INDEX changes_by_id ON changes (id);
CREATE INDEX changes_by_time ON changes (at);

-- From the making of a backup until its first change as a folder in its own right.
CREATE TABLE gaps (
    began  REAL NOT NULL,
    ended  REAL
);

-- Pages that gained or lost links, in or out, which the index has yet to hear of.
CREATE TABLE relinked (id INTEGER PRIMARY KEY REFERENCES urls);
