-- From the first release's schema to the second.

-- Plainer names. They come first, so that the rest of this script uses them.
ALTER TABLE facts RENAME TO metadata;
ALTER TABLE remains RENAME TO deleted_folder_members;
ALTER TABLE folders RENAME COLUMN fresh TO is_new;
ALTER TABLE folders RENAME COLUMN held TO size_when_deleted;
ALTER TABLE folders RENAME COLUMN by_rule TO filled_by_server;
ALTER TABLE folders RENAME COLUMN switch TO policy;
ALTER TABLE messages RENAME COLUMN identity TO server_id;
ALTER TABLE messages RENAME COLUMN unsettled TO lessons_stale;
ALTER TABLE copies RENAME COLUMN identity TO server_id;
ALTER TABLE predictions RENAME COLUMN ruled TO from_user_rule;
DROP INDEX copies_unread;
CREATE INDEX copies_unfetched ON copies (urgency) WHERE urgency IS NOT NULL;
DROP INDEX messages_identity;
CREATE INDEX messages_server_id ON messages (server_id) WHERE server_id IS NOT NULL;
DROP INDEX messages_unsettled;
CREATE INDEX messages_lessons_stale ON messages (lessons_stale) WHERE lessons_stale;
UPDATE metadata SET name = 'first sync stage' WHERE name = 'stage';
UPDATE metadata SET name = 'auto-file error' WHERE name = 'refusal';
UPDATE metadata SET name = 'auto-file policy' WHERE name = 'switch';
UPDATE metadata SET name = 'recent suggestions revision' WHERE name = 'waiting revision';
UPDATE metadata SET name = 'older suggestions revision' WHERE name = 'backlog revision';
UPDATE metadata SET name = 'eligibility stale' WHERE name = 'record stale';
UPDATE metadata SET value = '"backfill"' WHERE name = 'first sync stage' AND value = '"history"';

-- Why a message never moves by itself: a value of `Hold`.
ALTER TABLE messages ADD COLUMN hold TEXT;

-- What could not be listed, read or predicted. An empty key stands for the folder itself.
CREATE TABLE failures (
    folder INTEGER NOT NULL,
    key TEXT NOT NULL,
    cause TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    retry_at REAL NOT NULL,
    miscounted INTEGER NOT NULL,        -- the folder counts more messages than it lists
    urgency INTEGER,                    -- with which the copy is read again
    PRIMARY KEY (folder, key)
) WITHOUT ROWID;

CREATE TRIGGER failed_copy_goes AFTER DELETE ON copies BEGIN
    DELETE FROM failures WHERE folder = old.folder AND key = old.key;
END;
CREATE TRIGGER failed_copy_is_read AFTER UPDATE OF message ON copies BEGIN
    DELETE FROM failures WHERE folder = old.folder AND key = old.key;
END;
CREATE TRIGGER failed_copy_is_renamed AFTER UPDATE OF folder ON copies BEGIN
    UPDATE OR REPLACE failures SET folder = new.folder WHERE folder = old.folder AND key = old.key;
END;
CREATE TRIGGER failed_folder_changes AFTER UPDATE OF present, role ON folders BEGIN
    DELETE FROM failures WHERE folder = old.label AND key = '';
END;

-- The feature version that made the latest example, or 0 if unknown. What was read again waits in
-- `replacement` until the model has been rebuilt.
ALTER TABLE examples ADD COLUMN version INTEGER NOT NULL DEFAULT 0;
ALTER TABLE examples ADD COLUMN replacement BLOB;
CREATE INDEX examples_version ON examples (version);
CREATE INDEX examples_replaced ON examples (message) WHERE replacement IS NOT NULL;

-- Messages that have no copy left, and whose text has yet to be erased. They went no earlier than `at`.
CREATE TABLE departures (message INTEGER PRIMARY KEY, at REAL);
CREATE INDEX departures_at ON departures (at);
INSERT INTO departures
    SELECT number, max(received, coalesce((SELECT max(at) FROM moves WHERE message = messages.number), 0))
    FROM messages WHERE NOT EXISTS (SELECT 1 FROM copies WHERE message = number);

CREATE TRIGGER last_copy_goes AFTER DELETE ON copies
WHEN old.message AND NOT EXISTS (SELECT 1 FROM copies WHERE message = old.message) BEGIN
    INSERT OR IGNORE INTO departures VALUES (old.message, NULL);
END;
CREATE TRIGGER copy_is_found AFTER UPDATE OF message ON copies BEGIN
    DELETE FROM departures WHERE message = new.message;
END;

-- The addresses that a message was sent or delivered to, one a line.
ALTER TABLE messages ADD COLUMN receivers TEXT NOT NULL DEFAULT '';

-- Where each message says it is from, as hashes, and what its headers say against it.
CREATE TABLE origins (
    message INTEGER PRIMARY KEY,
    name INTEGER NOT NULL,
    address INTEGER NOT NULL,
    owner INTEGER NOT NULL,
    mailing_list INTEGER NOT NULL,
    suspicions INTEGER NOT NULL
);

-- How many messages of each origin count under each folder, so that screening never reads a whole history.
CREATE TABLE filed_origins (
    address INTEGER NOT NULL,
    name INTEGER NOT NULL,
    mailing_list INTEGER NOT NULL,
    suspicions INTEGER NOT NULL,
    label INTEGER NOT NULL,
    owner INTEGER NOT NULL,
    messages INTEGER NOT NULL,
    PRIMARY KEY (address, name, mailing_list, suspicions, label)
) WITHOUT ROWID;
CREATE INDEX filed_origins_name ON filed_origins (name);
CREATE INDEX filed_origins_owner ON filed_origins (owner);
CREATE INDEX filed_origins_list ON filed_origins (mailing_list);

-- Inserting here adds a message's origin to a folder's tally, or with a change of -1 takes it away.
CREATE VIEW origin_changes (message, label, change) AS SELECT 0, 0, 0 WHERE 0;
CREATE TRIGGER origin_is_tallied INSTEAD OF INSERT ON origin_changes WHEN new.label != 0 BEGIN
    INSERT INTO filed_origins
    SELECT address, name, mailing_list, suspicions, new.label, owner, new.change
    FROM origins WHERE message = new.message
    ON CONFLICT (address, name, mailing_list, suspicions, label) DO UPDATE SET messages = messages + new.change;
END;
CREATE TRIGGER origin_tally_empties AFTER UPDATE ON filed_origins WHEN new.messages = 0 BEGIN
    DELETE FROM filed_origins WHERE (address, name, mailing_list, suspicions, label)
        = (new.address, new.name, new.mailing_list, new.suspicions, new.label);
END;
CREATE TRIGGER origin_is_filed AFTER INSERT ON lessons BEGIN
    INSERT INTO origin_changes VALUES (new.message, new.label, 1);
END;
CREATE TRIGGER origin_is_unfiled AFTER DELETE ON lessons BEGIN
    INSERT INTO origin_changes VALUES (old.message, old.label, -1);
END;
CREATE TRIGGER origin_comes AFTER INSERT ON origins BEGIN
    INSERT INTO origin_changes SELECT message, label, 1 FROM lessons WHERE message = new.message;
END;
CREATE TRIGGER origin_goes BEFORE DELETE ON origins BEGIN
    INSERT INTO origin_changes SELECT message, label, -1 FROM lessons WHERE message = old.message;
END;

-- Waiting mail is screened as it is predicted. That is due again when its junk flag (64) changes.
CREATE TRIGGER junk_flag_changes AFTER UPDATE OF flags ON copies WHEN old.flags & 64 != new.flags & 64 BEGIN
    DELETE FROM predictions WHERE message IN (SELECT number FROM messages WHERE number = new.message AND waiting);
END;
UPDATE messages SET hold = 'unchecked' WHERE waiting AND hold IS NULL;

-- The copy that a move was to move, with its size, and the copy that the server said it had made.
ALTER TABLE moves ADD COLUMN source_key TEXT;
ALTER TABLE moves ADD COLUMN target_key TEXT;
ALTER TABLE moves ADD COLUMN size INTEGER;

-- A message's further fingerprints, and the digest of all of it if another has the same fingerprint.
CREATE TABLE aliases (alias BLOB PRIMARY KEY, message INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE shared_fingerprints (fingerprint BLOB PRIMARY KEY) WITHOUT ROWID;

-- What tells mail that was moved into the inbox from mail that was delivered there.
CREATE TABLE survey_cursors (folder INTEGER PRIMARY KEY, cursor TEXT NOT NULL);
CREATE TABLE survey_signatures (signature BLOB PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID;
ALTER TABLE messages ADD COLUMN not_junk INTEGER;

-- Each message has a named state: a value of `MessageState`.
ALTER TABLE messages ADD COLUMN state TEXT NOT NULL DEFAULT 'waiting';
ALTER TABLE messages ADD COLUMN decided_at REAL;
CREATE TEMP TABLE guesses AS
    SELECT message, target, at, undone, kind, max(number) FROM moves
    WHERE stage = 'done' AND kind IN ('automatic', 'backlog') GROUP BY message;
CREATE INDEX temp.guesses_message ON guesses (message);
UPDATE messages SET
    decided_at = (SELECT at FROM guesses WHERE message = number AND NOT undone),
    state = CASE
        WHEN EXISTS (SELECT 1 FROM lessons WHERE message = number AND label != 0) THEN CASE
            WHEN kept AND EXISTS (
                SELECT 1 FROM copies JOIN folders ON label = folder WHERE message = number AND role = 'inbox'
            ) THEN 'dismissed'
            WHEN kept OR NOT EXISTS (SELECT 1 FROM guesses WHERE message = number AND NOT undone) THEN 'filed'
            WHEN EXISTS (
                SELECT 1 FROM guesses JOIN lessons USING (message) WHERE message = number AND label = target
            ) THEN 'confirmed'
            ELSE 'corrected' END
        WHEN kept THEN iif(
            EXISTS (SELECT 1 FROM moves WHERE message = messages.number AND kind != 'undo' AND NOT undone),
            'put back', 'dismissed')
        WHEN EXISTS (SELECT 1 FROM guesses WHERE message = number AND NOT undone) THEN 'moved'
        WHEN EXISTS (SELECT 1 FROM guesses WHERE message = number AND kind = 'automatic') THEN 'recalled'
        WHEN EXISTS (SELECT 1 FROM lessons WHERE message = number) THEN 'passed over'
        WHEN waiting OR lessons_stale THEN 'waiting'
        ELSE 'gone' END;
DROP TABLE guesses;
-- Mail that has lain in the inbox for days must not all move at once when its folder's right comes back.
UPDATE messages SET arrived = NULL WHERE state = 'passed over';
DROP INDEX messages_due;
ALTER TABLE messages DROP COLUMN due;
ALTER TABLE messages DROP COLUMN kept;
ALTER TABLE moves DROP COLUMN confirmed;
CREATE INDEX messages_time ON messages (time);
CREATE INDEX messages_moved ON messages (decided_at) WHERE state = 'moved';

-- What was predicted and decided of each message as it arrived.
CREATE TABLE assessments (
    message INTEGER PRIMARY KEY,
    ranking TEXT NOT NULL,
    filed REAL NOT NULL,
    expected REAL,
    risk REAL NOT NULL,
    destination INTEGER
);

ALTER TABLE outcomes ADD COLUMN state TEXT NOT NULL DEFAULT 'filed';
ALTER TABLE outcomes ADD COLUMN weight REAL NOT NULL DEFAULT 1;
ALTER TABLE folders ADD COLUMN why TEXT;

-- Schema 1 took all mail that lay in the inbox for kept, so its track record is worked out afresh.
CREATE TABLE lessons_to_apply (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    message INTEGER NOT NULL,
    label INTEGER NOT NULL,
    withdrawn INTEGER NOT NULL DEFAULT 0
);
INSERT INTO lessons_to_apply SELECT position, message, label, withdrawn FROM lesson_log;
DROP TABLE lesson_log;
ALTER TABLE lessons_to_apply RENAME TO lesson_log;
DELETE FROM metadata WHERE name = 'trials';
UPDATE metadata SET value = json_set(value, '$.moves', 0) WHERE name = 'preview' AND value != 'null';
INSERT INTO metadata SELECT 'backtest due', 'true' FROM metadata WHERE name = 'first sync stage' AND value = '"synced"';
INSERT INTO metadata SELECT 'attended at', strftime('%s', 'now') FROM metadata WHERE name = 'first sync stage';

-- Mail that was never in the inbox can be refiled by its Message-ID.
DROP INDEX messages_message_id;
CREATE INDEX messages_message_id ON messages (message_id);

-- A sign-in code, a password reset or a security alert.
ALTER TABLE messages ADD COLUMN time_sensitive INTEGER NOT NULL DEFAULT 0;

-- What was suggested when a move was made: the figure for its target, and the likeliest other folder.
ALTER TABLE moves ADD COLUMN probability REAL;
ALTER TABLE moves ADD COLUMN runner_up INTEGER;

-- A batch has 40 bits, and is the same in every account. In schema 1 it was the time in nanoseconds for
-- `accept --above`, and otherwise a count that other accounts repeated, for which its time now stands.
CREATE TEMP TABLE batches (old INTEGER PRIMARY KEY, new INTEGER);
INSERT INTO batches
    SELECT batch, 1 + iif(kind = 'backlog', batch, CAST(min(at) * 1e6 AS INTEGER)) % 0xFFFFFFFFFF
    FROM moves WHERE batch IS NOT NULL GROUP BY batch;
UPDATE moves SET batch = (SELECT new FROM batches WHERE old = batch) WHERE batch IS NOT NULL;
DROP TABLE batches;
CREATE INDEX moves_batch ON moves (batch) WHERE batch IS NOT NULL;

-- The folders that were made for each batch, which undoing it removes again.
CREATE TABLE made_folders (batch INTEGER NOT NULL, name TEXT NOT NULL, PRIMARY KEY (batch, name)) WITHOUT ROWID;

CREATE TABLE dismissals (message INTEGER PRIMARY KEY, at REAL NOT NULL, batch INTEGER);

-- Whether each message came from a list, a newsletter, a notifier or a person: a value of `MailKind`.
CREATE TABLE kinds (message INTEGER PRIMARY KEY, kind TEXT NOT NULL, list_name TEXT NOT NULL);
CREATE INDEX kinds_bulk ON kinds (kind) WHERE kind != 'person';

-- Where later mail goes, as the user decided while tidying. A source is a hash, as in `origins`.
CREATE TABLE routes (kind TEXT NOT NULL, source INTEGER NOT NULL, folder INTEGER, at REAL NOT NULL, batch INTEGER);

-- The policies that a batch gave its folders, and those that undoing it brings back.
CREATE TABLE batch_policies (batch INTEGER NOT NULL, folder INTEGER NOT NULL, earlier TEXT, given TEXT);

-- The tokens that tie each message to its thread: its own, and those of some that it replies to.
CREATE TABLE thread_links (
    token INTEGER NOT NULL,
    message INTEGER NOT NULL,
    distance INTEGER NOT NULL,          -- 0 for its own token, and 1 for its parent's
    PRIMARY KEY (token, message)
) WITHOUT ROWID;
CREATE INDEX thread_links_message ON thread_links (message);

-- What a move did, as a value of `Transfer`, and for a sent reply, the message that it went after.
ALTER TABLE moves ADD COLUMN transfer TEXT NOT NULL DEFAULT 'move';
ALTER TABLE moves ADD COLUMN follows INTEGER;

-- The replies whose move the user has undone.
CREATE TABLE recalled_replies (message INTEGER PRIMARY KEY);

-- While replies follow their threads: the messages whose thread is due another look.
CREATE TABLE thread_changes (message INTEGER PRIMARY KEY);
CREATE TRIGGER thread_may_have_changed AFTER UPDATE OF lessons_stale ON messages
WHEN old.lessons_stale AND EXISTS (SELECT 1 FROM metadata WHERE name = 'replies' AND value != 'null') BEGIN
    INSERT OR IGNORE INTO thread_changes VALUES (new.number);
END;
