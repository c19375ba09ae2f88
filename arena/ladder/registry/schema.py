"""The tables of `ladder.db`, as the migrations from an empty file to the current format."""

_TO_FORMAT_1 = """
CREATE TABLE entrants (
    id INTEGER PRIMARY KEY, key TEXT UNIQUE, name TEXT, token TEXT, house INT,
    hidden INT DEFAULT 0, removed INT DEFAULT 0, active INT
);
CREATE TABLE versions (
    id INTEGER PRIMARY KEY, entrant INT, number INT, uploaded REAL, file TEXT, status TEXT,
    reason TEXT DEFAULT '', benched TEXT DEFAULT '', activated REAL, entry TEXT
);
CREATE TABLE organisers (token TEXT);
CREATE TABLE switches (key TEXT PRIMARY KEY, value TEXT)
"""

# `entrants.token` stays, empty, since SQLite before 3.35 cannot drop a column.
_TO_FORMAT_2 = """
CREATE TABLE people (
    id INTEGER PRIMARY KEY, entrant INT, name TEXT, listed_as TEXT, roster_id TEXT DEFAULT '',
    email TEXT DEFAULT '', columns TEXT DEFAULT '{}', token TEXT, removed INT DEFAULT 0
);
INSERT INTO people (entrant, name, listed_as, token, removed)
    SELECT id, name, key, token, removed FROM entrants WHERE NOT house;

UPDATE entrants SET token = NULL;
ALTER TABLE entrants ADD team INT DEFAULT 0;
ALTER TABLE entrants ADD withdrawn INT DEFAULT 0;

ALTER TABLE versions ADD size INT DEFAULT 0;
ALTER TABLE versions ADD uploader INT;
ALTER TABLE versions ADD practice INT DEFAULT 0;
ALTER TABLE versions ADD will_play INT DEFAULT 0;
ALTER TABLE versions ADD counted INT DEFAULT 1;
ALTER TABLE versions ADD discarded INT DEFAULT 0;
UPDATE versions SET size = upload_size(id, file), will_play = status = 'queued',
    uploader = (SELECT id FROM people WHERE people.entrant = versions.entrant);

CREATE TABLE challenges (
    id INTEGER PRIMARY KEY, entrant INT, version INT, against INT, games INT, asked REAL,
    practice INT DEFAULT 0, result TEXT
);
CREATE INDEX challenges_by_entrant ON challenges (entrant, asked);
CREATE INDEX open_challenges ON challenges (id) WHERE result IS NULL;

ALTER TABLE switches RENAME TO settings;
-- A final that has ended had public marks, and keeps them.
INSERT INTO settings SELECT 'published', 'yes' FROM settings WHERE key = 'final' AND value != ''
"""

# Format 2 knew only when each version was last activated, and not when anyone withdrew.
_TO_FORMAT_3 = """
ALTER TABLE entrants ADD extension TEXT DEFAULT '';

CREATE TABLE choices (id INTEGER PRIMARY KEY, entrant INT, version INT, made REAL);
INSERT INTO choices (entrant, version, made)
    SELECT entrant, id, uploaded FROM versions WHERE activated NOT NULL AND NOT practice;
INSERT INTO choices (entrant, version, made)
    SELECT entrant, id, activated FROM versions AS own WHERE activated NOT NULL AND (
        practice OR EXISTS (
            SELECT 1 FROM versions
            WHERE entrant = own.entrant AND id > own.id AND activated < own.activated
        )
    );
DELETE FROM choices WHERE entrant IN (SELECT id FROM entrants WHERE house);
INSERT INTO choices (entrant, made)
    SELECT id, (SELECT ifnull(max(made), 0) FROM choices WHERE entrant = entrants.id)
    FROM entrants WHERE withdrawn
"""

MIGRATIONS = _TO_FORMAT_1, _TO_FORMAT_2, _TO_FORMAT_3
FORMAT = len(MIGRATIONS)
