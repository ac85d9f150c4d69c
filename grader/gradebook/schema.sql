-- Times are ISO 8601. One without an offset is in the course's time zone.

CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE students (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    on_roster INTEGER NOT NULL DEFAULT 0,
    only_for TEXT  -- Moodle numbers its participants afresh for each notebook
);

-- Rows of the roster whose work came under another id, and so is not missing.
CREATE TABLE aliased (
    notebook TEXT NOT NULL,
    student TEXT NOT NULL,
    sender TEXT,  -- that id; NULL until the teacher has told namesakes apart
    PRIMARY KEY (notebook, student)
);

-- Readers see the results of this version alone, so a regrade appears all at once.
CREATE TABLE notebooks (
    name TEXT PRIMARY KEY,
    version TEXT NOT NULL,
    outline BLOB NOT NULL,
    released INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE files (sha256 TEXT PRIMARY KEY, content BLOB NOT NULL);

CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    student TEXT NOT NULL REFERENCES students,
    file TEXT NOT NULL,
    sha256 TEXT NOT NULL REFERENCES files,
    size INTEGER NOT NULL,
    time TEXT,
    marked_late INTEGER NOT NULL,
    lms TEXT NOT NULL,
    status TEXT NOT NULL,
    reason TEXT NOT NULL,
    blank INTEGER NOT NULL,
    notebook TEXT,  -- what the file is
    meant_for TEXT  -- what it was handed in as, where that is known
);
CREATE UNIQUE INDEX attempts_once ON attempts (student, sha256, file, ifnull(time, ''));
CREATE INDEX attempts_by_file ON attempts (sha256);

CREATE TABLE results (
    sha256 TEXT NOT NULL REFERENCES files,
    notebook TEXT NOT NULL,
    version TEXT NOT NULL,
    result BLOB NOT NULL,
    answers BLOB NOT NULL,
    PRIMARY KEY (sha256, notebook, version)
);

-- From here on, what staff decided. Grading writes none of it.

-- Marks are only ever added: the highest revision counts.
CREATE TABLE marks (
    student TEXT NOT NULL REFERENCES students,
    notebook TEXT NOT NULL,
    question TEXT NOT NULL,
    revision INTEGER NOT NULL,
    points REAL NOT NULL,
    comment TEXT NOT NULL,
    marker TEXT NOT NULL,
    answer TEXT,  -- NULL if the heading was gone, and the marker read the whole file
    sha256 TEXT NOT NULL,
    PRIMARY KEY (student, notebook, question, revision)
);

CREATE TABLE overrides (
    student TEXT NOT NULL REFERENCES students,
    notebook TEXT NOT NULL,
    part TEXT NOT NULL,
    value REAL NOT NULL,
    reason TEXT NOT NULL,
    sha256 TEXT,  -- the file that counted at the time
    max_total REAL NOT NULL,  -- and the maximum then
    PRIMARY KEY (student, notebook, part)
);

CREATE TABLE extensions (
    student TEXT NOT NULL REFERENCES students,
    notebook TEXT NOT NULL,
    until TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (student, notebook)
);

CREATE TABLE dropped (
    notebook TEXT NOT NULL,
    part TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (notebook, part)
);

CREATE TABLE decisions (
    student TEXT NOT NULL REFERENCES students,
    notebook TEXT NOT NULL,
    kind TEXT NOT NULL,
    evidence TEXT NOT NULL,  -- new evidence opens the flag again
    reason TEXT NOT NULL,
    PRIMARY KEY (student, notebook, kind, evidence)
);

CREATE TABLE history (at TEXT NOT NULL, student TEXT, notebook TEXT NOT NULL, event TEXT NOT NULL);

-- The site's.

CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    role TEXT NOT NULL CHECK (role IN ('student', 'staff')),
    name TEXT NOT NULL,  -- a student's id, or a label for a member of staff
    issued TEXT NOT NULL,
    revoked TEXT
);

CREATE TABLE comments (
    id INTEGER PRIMARY KEY,
    notebook TEXT NOT NULL,
    question TEXT NOT NULL,
    text TEXT NOT NULL,
    points REAL,
    UNIQUE (notebook, question, text)
);
