CREATE TABLE folders (
    name TEXT PRIMARY KEY,
    standing INTEGER NOT NULL,  -- its rank: of a message's several folders, the lowest is shown
    stamp TEXT,
    whole INTEGER NOT NULL DEFAULT 0  -- whether all that the stamp covers has been read
);
CREATE TABLE messages (
    id INTEGER PRIMARY KEY,
    fingerprint BLOB NOT NULL UNIQUE,
    identity TEXT,  -- the server's own lasting id
    message_id TEXT,
    sender TEXT NOT NULL,
    subject TEXT NOT NULL,
    date TEXT,      -- in UTC
    gist BLOB NOT NULL,  -- its term summary for relevance feedback
    address TEXT  -- the sender's; NULL in a row of format 1 that has not been read again
);
CREATE INDEX messages_by_date ON messages (date);
CREATE INDEX messages_by_identity ON messages (identity) WHERE identity IS NOT NULL;
CREATE TABLE places (
    folder TEXT NOT NULL REFERENCES folders ON DELETE CASCADE,
    key TEXT NOT NULL,
    message INTEGER NOT NULL,  -- 0 for a digest, which is not indexed
    PRIMARY KEY (folder, key)
) WITHOUT ROWID;
CREATE INDEX places_by_message ON places (message);
-- How many term summaries hold each code.
CREATE TABLE spread (code INTEGER PRIMARY KEY, messages INTEGER NOT NULL);
-- Contentless: it keeps where each word stands, and no copy of the text. Its rowid is messages.id.
CREATE VIRTUAL TABLE words USING fts5(
    subject, people, body, content='', tokenize="porter unicode61 remove_diacritics 2 categories 'L* N* M*'"
);
