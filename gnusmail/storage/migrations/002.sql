-- From the first release's schema to the second.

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
