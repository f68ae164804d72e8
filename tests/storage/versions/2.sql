BEGIN TRANSACTION;
CREATE TABLE aliases (alias BLOB PRIMARY KEY, message INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE assessments (
    message INTEGER PRIMARY KEY,
    ranking TEXT NOT NULL,
    filed REAL NOT NULL,
    expected REAL,
    risk REAL NOT NULL,
    destination INTEGER
);
CREATE TABLE batch_policies (batch INTEGER NOT NULL, folder INTEGER NOT NULL, earlier TEXT, given TEXT);
CREATE TABLE checkpoint (
    name TEXT NOT NULL,
    start INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    UNIQUE (name, start)
);
CREATE TABLE copies (
    folder INTEGER NOT NULL,
    key TEXT NOT NULL,
    flags INTEGER NOT NULL,
    server_id TEXT,
    urgency INTEGER,
    message INTEGER,
    UNIQUE (folder, key)
);
INSERT INTO "copies" VALUES(2,'1798904882.R2983b9185b45499d896e651cabe9a682.example',0,NULL,NULL,2);
INSERT INTO "copies" VALUES(2,'1798904882.R08bda9adceac4067bbb382be5a052d2a.example',0,NULL,NULL,3);
INSERT INTO "copies" VALUES(1,'1798904882.R6f38c8afb2264f739df8f8355320c88a.example',1,NULL,NULL,5);
INSERT INTO "copies" VALUES(1,'1798904882.R243abe2b7c893e75e3a507a1.gnusmail',0,NULL,NULL,1);
CREATE TABLE "deleted_folder_members" (message INTEGER NOT NULL, folder INTEGER NOT NULL, PRIMARY KEY (message, folder)) WITHOUT ROWID;
CREATE TABLE departures (message INTEGER PRIMARY KEY, at REAL);
INSERT INTO "departures" VALUES(4,1.79890488353441715236e+09);
CREATE TABLE dismissals (message INTEGER PRIMARY KEY, at REAL NOT NULL, batch INTEGER);
INSERT INTO "dismissals" VALUES(2,1.79890488413747406002e+09,NULL);
CREATE TABLE examples (message INTEGER PRIMARY KEY, packed BLOB NOT NULL, version INTEGER NOT NULL DEFAULT 0, replacement BLOB);
INSERT INTO "examples" VALUES(1,X'B98785947FC071D29EE45279C3548D7524AE24C6F6FC2035C6E1001324AE24C678FE976B3F3EE20DB70EB94CDF8C385FFABB90F393AC1694B9878594A4B427A3EAC80E9DF6FC20359EE452797FC071D2D27BA6CDB669890A7E21DA371B89E1D9A80CFA17C0195E254C3A0D3D1F54A959B9604D8B4D8BB18BE88E3D8FBCA35BA822BD70C470C4A6C75AE01BF31BF31BF3010101010101010101020101010101010101010101010101',1238433972,NULL);
INSERT INTO "examples" VALUES(2,X'B98785947FC071D29EE45279C3548D7524AE24C6F6FC2035C81DAF1C24AE24C678FE976BB70EB94C455F2AEBDF8C385F23CE5E5893AC1694B9878594A4B427A301B90AA6F6FC20359EE452797FC071D2D27BA6CDB669890A7E21DA371B89E1D9A80CFA17C0195E254C3A0D3D1F54A959B9604D8B4D8BB18BE88E3D8FBCA35BA822BD70C470C4A6C75AE01BF31BF31BF3010101010101010101010201010101010101010101010101',1238433972,NULL);
INSERT INTO "examples" VALUES(3,X'076AB8BB7FC071D29EE45279C3548D7524AE24C6F6FC2035ABA0D0F924AE24C678FE976BB70EB94C6DA64C91DF8C385FCA4DB2BE93AC1694B9878594A4B427A3D290802FF6FC20359EE452797FC071D2D27BA6CDB669890A7E21DA371B89E1D9A80CFA17C0195E254C3A0D3D1F54A959B9604D8B4D8BB18BE88E3D8FBCA35BA822BD70C470C4A6C75AE01BF31BF31BF3010101010101010101010201010101010101010101010101',1238433972,NULL);
INSERT INTO "examples" VALUES(4,X'076AB8BB7FC071D29EE45279C3548D7524AE24C6F6FC203576DBD8F724AE24C678FE976B16F72412B70EB94CDF8C385F991FEA3193AC1694B9878594A4B427A387BB0AA7F6FC20359EE452797FC071D2D27BA6CDB669890A7E21DA371B89E1D9A80CFA17C0195E254C3A0D3D1F54A959B9604D8B4D8BB18BE88E3D8FBCA35BA822BD70C470C4A6C75AE01BF31BF31BF3010101010101010101020101010101010101010101010101',1238433972,NULL);
INSERT INTO "examples" VALUES(5,X'076AB8BB7FC071D29EE45279C3548D7524AE24C6F6FC2035B3B2111A24AE24C678FE976BB70EB94CC9E8C1ADDF8C385FBB57A55093AC1694B9878594A4B427A38D6F78B4F6FC20359EE452797FC071D2D27BA6CDB669890A7E21DA371B89E1D9A80CFA17C0195E254C3A0D3D1F54A959B9604D8B4D8BB18BE88E3D8FBCA35BA822BD70C470C4A6C75AE01BF31BF31BF3010101010101010101010201010101010101010101010101',1238433972,NULL);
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
INSERT INTO "filed_origins" VALUES(249313731085654,0,0,0,1,54445858946010,3);
CREATE TABLE folders (
    label INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    present INTEGER NOT NULL DEFAULT 1,
    is_new INTEGER NOT NULL DEFAULT 1,   -- new, so perhaps another under a new name
    size_when_deleted INTEGER NOT NULL DEFAULT 0,    -- how many known messages it had when it went
    stamp TEXT,
    name_terms BLOB,
    learned INTEGER NOT NULL DEFAULT 0,
    filled_by_server INTEGER NOT NULL DEFAULT 0,
    policy TEXT,                        -- automatic filing, as JSON; NULL follows the account
    automatic INTEGER NOT NULL DEFAULT 0,
    suggested INTEGER NOT NULL DEFAULT 0,
    correct INTEGER NOT NULL DEFAULT 0
, why TEXT);
INSERT INTO "folders" VALUES(1,'Travel','topic',1,0,0,'unsettled',X'AAB58A46',3,0,NULL,0,1,1,'It has too short a track record. File 2 more messages there that gnusmail confidently suggests it for.');
INSERT INTO "folders" VALUES(2,'INBOX','inbox',1,0,0,'1798904884042068819 1798904884042068819 1798904882708478067 1798904882708478067',NULL,0,0,NULL,0,0,0,NULL);
CREATE TABLE keywords (
    label INTEGER NOT NULL,
    term INTEGER NOT NULL,
    word TEXT NOT NULL,
    weight REAL NOT NULL,
    PRIMARY KEY (label, term)
) WITHOUT ROWID;
INSERT INTO "keywords" VALUES(1,232930879,'accepted',1.0);
INSERT INTO "keywords" VALUES(1,304412438,'deleted',1.0);
INSERT INTO "keywords" VALUES(1,1287196343,'text',1.66390844997497761026e-01);
INSERT INTO "keywords" VALUES(1,2915166409,'filed',1.0);
CREATE TABLE kinds (message INTEGER PRIMARY KEY, kind TEXT NOT NULL, list_name TEXT NOT NULL);
INSERT INTO "kinds" VALUES(1,'person','');
INSERT INTO "kinds" VALUES(2,'person','');
INSERT INTO "kinds" VALUES(3,'person','');
INSERT INTO "kinds" VALUES(4,'person','');
INSERT INTO "kinds" VALUES(5,'person','');
CREATE TABLE "lesson_log" (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    message INTEGER NOT NULL,
    label INTEGER NOT NULL,
    withdrawn INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "lesson_log" VALUES(4,1,1,0);
INSERT INTO "lesson_log" VALUES(5,3,0,0);
INSERT INTO "lesson_log" VALUES(6,5,1,0);
INSERT INTO "lesson_log" VALUES(7,2,0,0);
INSERT INTO "lesson_log" VALUES(8,4,1,0);
CREATE TABLE lessons (message INTEGER NOT NULL, label INTEGER NOT NULL, PRIMARY KEY (message, label)) WITHOUT ROWID;
INSERT INTO "lessons" VALUES(1,1);
INSERT INTO "lessons" VALUES(2,0);
INSERT INTO "lessons" VALUES(3,0);
INSERT INTO "lessons" VALUES(4,1);
INSERT INTO "lessons" VALUES(5,1);
CREATE TABLE made_folders (batch INTEGER NOT NULL, name TEXT NOT NULL, PRIMARY KEY (batch, name)) WITHOUT ROWID;
CREATE TABLE messages (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    fingerprint BLOB NOT NULL UNIQUE,
    server_id TEXT,
    message_id TEXT,
    sender_name TEXT NOT NULL,
    sender_address TEXT NOT NULL,
    mailing_list TEXT NOT NULL,
    subject TEXT NOT NULL,
    date TEXT NOT NULL,
    time REAL NOT NULL,                 -- its date, if believable
    received REAL NOT NULL,
    inboxed INTEGER NOT NULL,           -- has been seen in the inbox
    direct INTEGER NOT NULL,            -- was seen to arrive in a folder, unread
    arrived REAL,                       -- when it was seen to arrive in the inbox, unless it has since come back
    waiting INTEGER NOT NULL DEFAULT 0,
    read_since REAL,
    lessons_stale INTEGER NOT NULL DEFAULT 1
, hold TEXT, receivers TEXT NOT NULL DEFAULT '', not_junk INTEGER, state TEXT NOT NULL DEFAULT 'waiting', decided_at REAL, time_sensitive INTEGER NOT NULL DEFAULT 0);
INSERT INTO "messages" VALUES(1,'et5spc',X'12B50943DD6198F6017E50A502FAD402',NULL,'<accepted@example.org>','','ann@example.org','','accepted','2023-11-14T22:13:20+00:00',1700000000.0,1700000000.0,1,0,NULL,0,NULL,0,NULL,'me@example.org',0,'filed',1.79890488407096552853e+09,0);
INSERT INTO "messages" VALUES(2,'eekadd',X'7E09D2C34C1131889A04AF37B7890B3C',NULL,'<dismissed@example.org>','','ann@example.org','','dismissed','2023-11-14T22:13:20+00:00',1700000000.0,1700000000.0,1,0,NULL,0,NULL,0,NULL,'me@example.org',0,'dismissed',1.79890488413704419134e+09,0);
INSERT INTO "messages" VALUES(3,'63crr6',X'26D259997446FC42185FE36C87FD25EA',NULL,'<waiting@example.org>','','ann@example.org','','waiting','2023-11-14T22:13:20+00:00',1700000000.0,1700000000.0,1,0,NULL,1,NULL,0,NULL,'me@example.org',0,'passed over',1.7989048842983407974e+09,0);
INSERT INTO "messages" VALUES(4,'cmj3wp',X'B292CA6CE1A40271B676B6D1595CC75E',NULL,'<deleted@example.org>','','ann@example.org','','deleted','2023-11-14T22:13:20+00:00',1700000000.0,1700000000.0,0,0,NULL,0,NULL,0,NULL,'me@example.org',NULL,'filed',NULL,0);
INSERT INTO "messages" VALUES(5,'anoazr',X'550BF76D591BFA29A3EFDB6E594B5A42',NULL,'<filed@example.org>','','ann@example.org','','filed','2023-11-14T22:13:20+00:00',1700000000.0,1700000000.0,0,0,NULL,0,NULL,0,NULL,'me@example.org',NULL,'filed',NULL,0);
CREATE TABLE "metadata" (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "metadata" VALUES('attended at','1798904884.1866112');
INSERT INTO "metadata" VALUES('auto-file policy','{"precision": 0.9, "when": "read", "after": 86400.0, "since": 1798904884.1865563}');
INSERT INTO "metadata" VALUES('backtest due','false');
INSERT INTO "metadata" VALUES('backtested lessons','2');
INSERT INTO "metadata" VALUES('calibration','{"shift": 0.010999229999999999, "slope": 0.9991689242756134, "filed_shift": -0.06371010811168248, "folder_shifts": {"1": [0.05499615, -0.1886979586454483]}}');
INSERT INTO "metadata" VALUES('checkpoint','null');
INSERT INTO "metadata" VALUES('eligibility stale','false');
INSERT INTO "metadata" VALUES('first sync stage','"synced"');
INSERT INTO "metadata" VALUES('learned revision','null');
INSERT INTO "metadata" VALUES('mailbox','"/tmp/tmp6rvyols7/Maildir"');
INSERT INTO "metadata" VALUES('older suggestions revision','5');
INSERT INTO "metadata" VALUES('preview','{"messages": 1, "top1": 1.0, "top3": 1.0, "asked": 0.9, "moves": 0, "coverage": 0.0, "precision": null, "confusions": [], "left_out": []}');
INSERT INTO "metadata" VALUES('preview position','5');
INSERT INTO "metadata" VALUES('provenance','null');
INSERT INTO "metadata" VALUES('recent suggestions revision','5');
INSERT INTO "metadata" VALUES('review due','false');
INSERT INTO "metadata" VALUES('revision','6');
INSERT INTO "metadata" VALUES('rules','"[]"');
INSERT INTO "metadata" VALUES('surveyed at','1798904884239741021');
INSERT INTO "metadata" VALUES('swept at','1798904883.5344172');
INSERT INTO "metadata" VALUES('swept exclusions','[]');
INSERT INTO "metadata" VALUES('thoroughness','1.0');
INSERT INTO "metadata" VALUES('usual share','0.4');
CREATE TABLE moves (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    message INTEGER NOT NULL,
    source INTEGER NOT NULL,
    target INTEGER NOT NULL,
    kind TEXT NOT NULL,
    at REAL NOT NULL,
    batch INTEGER,
    flags INTEGER NOT NULL,
    source_copies INTEGER NOT NULL,
    target_copies INTEGER NOT NULL,
    stage TEXT NOT NULL DEFAULT 'intended',
    undone INTEGER NOT NULL DEFAULT 0
, source_key TEXT, target_key TEXT, size INTEGER, probability REAL, runner_up INTEGER, transfer TEXT NOT NULL DEFAULT 'move', follows INTEGER);
INSERT INTO "moves" VALUES(1,1,2,1,'accepted',1.79890488402298641206e+09,NULL,0,1,0,'done',0,'1798904882.R2b570669ac9442ae89f9cd359d4b582d.example',NULL,190,0.633359,NULL,'move',NULL);
CREATE TABLE origins (
    message INTEGER PRIMARY KEY,
    name INTEGER NOT NULL,
    address INTEGER NOT NULL,
    owner INTEGER NOT NULL,
    mailing_list INTEGER NOT NULL,
    suspicions INTEGER NOT NULL
);
INSERT INTO "origins" VALUES(1,0,249313731085654,54445858946010,0,0);
INSERT INTO "origins" VALUES(2,0,249313731085654,54445858946010,0,0);
INSERT INTO "origins" VALUES(3,0,249313731085654,54445858946010,0,0);
INSERT INTO "origins" VALUES(4,0,249313731085654,54445858946010,0,0);
INSERT INTO "origins" VALUES(5,0,249313731085654,54445858946010,0,0);
CREATE TABLE outcomes (
    position INTEGER PRIMARY KEY,
    message INTEGER NOT NULL UNIQUE,
    time REAL NOT NULL,
    ranking TEXT NOT NULL,
    filed REAL NOT NULL,
    label INTEGER NOT NULL
, state TEXT NOT NULL DEFAULT 'filed', weight REAL NOT NULL DEFAULT 1);
INSERT INTO "outcomes" VALUES(1,5,1700000000.0,'[]',1.0,1,'filed',1.0);
INSERT INTO "outcomes" VALUES(2,4,1700000000.0,'[]',1.0,1,'filed',1.0);
INSERT INTO "outcomes" VALUES(3,1,1.79890488407096552853e+09,'[[1, 0.633359]]',1.0,1,'filed',1.0);
INSERT INTO "outcomes" VALUES(4,2,1.79890488413704419134e+09,'[[1, 0.633359]]',1.0,0,'dismissed',1.0);
INSERT INTO "outcomes" VALUES(5,3,1.7989048842983407974e+09,'[[1, 0.613178]]',1.0,0,'passed over',1.0);
CREATE TABLE predictions (
    message INTEGER PRIMARY KEY,
    folder INTEGER,                     -- the first suggestion, after rules
    from_user_rule INTEGER NOT NULL,
    ranking TEXT NOT NULL,
    filed REAL NOT NULL
);
INSERT INTO "predictions" VALUES(1,1,0,'[[1, 0.633359]]',1.0);
INSERT INTO "predictions" VALUES(2,1,0,'[[1, 0.633359]]',1.0);
INSERT INTO "predictions" VALUES(3,1,0,'[[1, 0.68721]]',9.0052208693283619656e-01);
CREATE TABLE recalled_replies (message INTEGER PRIMARY KEY);
CREATE TABLE routes (kind TEXT NOT NULL, source INTEGER NOT NULL, folder INTEGER, at REAL NOT NULL, batch INTEGER);
CREATE TABLE shared_fingerprints (fingerprint BLOB PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE survey_cursors (folder INTEGER PRIMARY KEY, cursor TEXT NOT NULL);
INSERT INTO "survey_cursors" VALUES(1,'[1798904884204366413, 2, 1798904884042068819]');
CREATE TABLE survey_signatures (signature BLOB PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID;
CREATE TABLE thread_changes (message INTEGER PRIMARY KEY);
CREATE TABLE thread_links (
    token INTEGER NOT NULL,
    message INTEGER NOT NULL,
    distance INTEGER NOT NULL,          -- 0 for its own token, and 1 for its parent's
    PRIMARY KEY (token, message)
) WITHOUT ROWID;
INSERT INTO "thread_links" VALUES(-7527108782428879441,5,0);
INSERT INTO "thread_links" VALUES(-5046941848832735977,1,0);
INSERT INTO "thread_links" VALUES(-3379536844395070799,4,0);
INSERT INTO "thread_links" VALUES(1945675444133150392,3,0);
INSERT INTO "thread_links" VALUES(3039065810391476994,2,0);
CREATE INDEX messages_waiting ON messages (received) WHERE waiting;
CREATE INDEX messages_arrivals ON messages (arrived) WHERE waiting;
CREATE INDEX copies_message ON copies (message) WHERE message IS NOT NULL;
CREATE TRIGGER copy_goes AFTER DELETE ON copies BEGIN
    UPDATE messages SET lessons_stale = 1 WHERE number = old.message;
END;
CREATE TRIGGER copy_changes AFTER UPDATE OF folder, flags, message ON copies BEGIN
    UPDATE messages SET lessons_stale = 1 WHERE number = new.message AND NOT lessons_stale;
END;
CREATE TRIGGER lesson_comes AFTER INSERT ON lessons BEGIN
    UPDATE folders SET learned = learned + 1 WHERE label = new.label;
END;
CREATE TRIGGER lesson_goes AFTER DELETE ON lessons BEGIN
    UPDATE folders SET learned = learned - 1 WHERE label = old.label;
END;
CREATE INDEX moves_message ON moves (message);
CREATE INDEX moves_open ON moves (stage) WHERE stage != 'done';
CREATE INDEX copies_unfetched ON copies (urgency) WHERE urgency IS NOT NULL;
CREATE INDEX messages_server_id ON messages (server_id) WHERE server_id IS NOT NULL;
CREATE INDEX messages_lessons_stale ON messages (lessons_stale) WHERE lessons_stale;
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
CREATE INDEX examples_version ON examples (version);
CREATE INDEX examples_replaced ON examples (message) WHERE replacement IS NOT NULL;
CREATE INDEX departures_at ON departures (at);
CREATE TRIGGER last_copy_goes AFTER DELETE ON copies
WHEN old.message AND NOT EXISTS (SELECT 1 FROM copies WHERE message = old.message) BEGIN
    INSERT OR IGNORE INTO departures VALUES (old.message, NULL);
END;
CREATE TRIGGER copy_is_found AFTER UPDATE OF message ON copies BEGIN
    DELETE FROM departures WHERE message = new.message;
END;
CREATE INDEX filed_origins_name ON filed_origins (name);
CREATE INDEX filed_origins_owner ON filed_origins (owner);
CREATE INDEX filed_origins_list ON filed_origins (mailing_list);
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
CREATE TRIGGER junk_flag_changes AFTER UPDATE OF flags ON copies WHEN old.flags & 64 != new.flags & 64 BEGIN
    DELETE FROM predictions WHERE message IN (SELECT number FROM messages WHERE number = new.message AND waiting);
END;
CREATE INDEX messages_time ON messages (time);
CREATE INDEX messages_moved ON messages (decided_at) WHERE state = 'moved';
CREATE INDEX messages_message_id ON messages (message_id);
CREATE INDEX moves_batch ON moves (batch) WHERE batch IS NOT NULL;
CREATE INDEX kinds_bulk ON kinds (kind) WHERE kind != 'person';
CREATE INDEX thread_links_message ON thread_links (message);
CREATE TRIGGER thread_may_have_changed AFTER UPDATE OF lessons_stale ON messages
WHEN old.lessons_stale AND EXISTS (SELECT 1 FROM metadata WHERE name = 'replies' AND value != 'null') BEGIN
    INSERT OR IGNORE INTO thread_changes VALUES (new.number);
END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('lesson_log',8);
INSERT INTO "sqlite_sequence" VALUES('folders',2);
INSERT INTO "sqlite_sequence" VALUES('moves',1);
COMMIT;
PRAGMA user_version = 2;
