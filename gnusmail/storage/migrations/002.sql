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
