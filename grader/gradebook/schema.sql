-- Times are ISO 8601. One without an offset is in the course's time zone.
-- Every statement ends with a semicolon at the end of a line.

-- Where the course lies, the late policy, the roster's file and the seed's digest, as JSON.
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);

-- Every file, once: hand-ins, what came beside them, rosters, and the course's own.
CREATE TABLE IF NOT EXISTS files (sha256 TEXT PRIMARY KEY, content BLOB NOT NULL);

-- Who is who. An id means something only with its source.
CREATE TABLE identities (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,  -- roster, worksheet, folder, file, or the name of an LMS
    notebook TEXT NOT NULL,  -- empty, unless the source numbers people afresh for each notebook
    scope TEXT NOT NULL,  -- what else tells two holders of one id apart, such as the file
    given_id TEXT NOT NULL,
    name TEXT NOT NULL,
    email TEXT NOT NULL DEFAULT '',
    other_ids TEXT NOT NULL DEFAULT '',  -- such as a login, for staff to search by
    listed INTEGER NOT NULL DEFAULT 0,  -- on the present roster or worksheet
    told TEXT,  -- the roster id that staff gave for it, or empty for nobody
    person INTEGER REFERENCES identities,  -- the identity that stands for the whole person
    label TEXT NOT NULL DEFAULT '',  -- given_id, unless that is another person's too
    question TEXT NOT NULL DEFAULT '',  -- what staff must answer before it can be placed
    UNIQUE (source, notebook, scope, given_id)
);
CREATE INDEX identities_by_person ON identities (person);
CREATE INDEX identities_by_label ON identities (label);

-- One state of a notebook's master, checks, data and limits.
CREATE TABLE editions (
    id TEXT PRIMARY KEY,
    notebook TEXT NOT NULL,
    files TEXT NOT NULL  -- JSON: each path within the course, with its sha256
);

-- One scoring of a whole class, by one edition and one set of software versions.
CREATE TABLE gradings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    notebook TEXT NOT NULL,
    edition TEXT REFERENCES editions,  -- NULL if it came from format 1, which kept none
    format1_version TEXT,  -- the digest by which that edition can be recognised
    outline BLOB NOT NULL,
    software TEXT,  -- JSON. NULL before the first result, or if it came from format 1
    found_modules TEXT NOT NULL DEFAULT '[]'  -- missing once, and since installed
);

CREATE TABLE notebooks (
    name TEXT PRIMARY KEY,
    grading INTEGER NOT NULL REFERENCES gradings,  -- readers see this one alone
    adopted TEXT REFERENCES editions,  -- what `grader adopt` chose, until it is graded with
    worksheet TEXT REFERENCES files,
    is_set INTEGER NOT NULL DEFAULT 0,  -- by staff, apart from any deadline or download
    released INTEGER NOT NULL DEFAULT 0
);

-- A download that is being read, or whose reading was interrupted.
CREATE TABLE partial_downloads (path TEXT PRIMARY KEY, first_file TEXT NOT NULL);

CREATE TABLE downloads (id INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE);

CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    identity INTEGER NOT NULL REFERENCES identities,
    download INTEGER REFERENCES downloads,  -- NULL for an upload
    file TEXT NOT NULL,
    sha256 TEXT NOT NULL REFERENCES files,
    work TEXT NOT NULL,  -- a digest of the file and all that came beside it
    size INTEGER NOT NULL,
    time TEXT,
    marked_late INTEGER NOT NULL DEFAULT 0,
    draft INTEGER NOT NULL DEFAULT 0,
    status TEXT NOT NULL,
    reason TEXT NOT NULL,
    blank INTEGER NOT NULL,
    notebook TEXT,  -- what the file is
    meant_for TEXT,  -- what it was handed in as, where that is known
    sets INTEGER NOT NULL DEFAULT 0,  -- its download shows that meant_for was set
    stray INTEGER NOT NULL DEFAULT 0,  -- it counts only if staff say so
    held TEXT CHECK (held IN ('asked', 'declined', 'closed'))  -- why an upload does not count
);
CREATE INDEX attempts_by_identity ON attempts (identity);
CREATE INDEX attempts_by_file ON attempts (sha256);
CREATE INDEX attempts_by_work ON attempts (work);
CREATE INDEX attempts_by_notebook ON attempts (notebook);
CREATE INDEX attempts_by_purpose ON attempts (meant_for, sets);

CREATE TABLE attachments (
    work TEXT NOT NULL,
    name TEXT NOT NULL,
    sha256 TEXT NOT NULL REFERENCES files,
    PRIMARY KEY (work, name)
);

CREATE TABLE results (
    grading INTEGER NOT NULL REFERENCES gradings,
    work TEXT NOT NULL,
    fingerprint TEXT,
    student_id TEXT,
    is_empty INTEGER NOT NULL,  -- nothing in it is answered
    moved_from REAL,  -- its score before other software versions changed it
    result BLOB NOT NULL,
    inspection BLOB NOT NULL,  -- with a digest in place of each answer
    PRIMARY KEY (grading, work)
);
CREATE INDEX results_by_fingerprint ON results (grading, fingerprint);
CREATE INDEX results_by_student_id ON results (grading, student_id);

-- The bulky parts of a result, which only one student's page needs.
CREATE TABLE result_details (
    grading INTEGER NOT NULL REFERENCES gradings,
    work TEXT NOT NULL,
    answers BLOB NOT NULL,
    figures BLOB NOT NULL,
    PRIMARY KEY (grading, work)
);

-- From here on, what staff decided. Grading writes none of it. Each decision hangs on an attempt
-- or an identity, not on a person, so it follows the work if staff correct whose that is.

-- Marks are only ever added: a person's newest for a question counts.
CREATE TABLE marks (
    id INTEGER PRIMARY KEY,
    attempt INTEGER NOT NULL REFERENCES attempts,
    question TEXT NOT NULL,
    points REAL NOT NULL,  -- besides those of its rubric items
    items TEXT NOT NULL DEFAULT '[]',  -- their ids, as JSON
    out_of REAL NOT NULL,
    comment TEXT NOT NULL,
    marker TEXT NOT NULL
);
CREATE INDEX marks_by_attempt ON marks (attempt);

CREATE TABLE rubric_items (
    id INTEGER PRIMARY KEY,
    notebook TEXT NOT NULL,
    question TEXT NOT NULL,
    text TEXT NOT NULL,
    points REAL NOT NULL,
    retired INTEGER NOT NULL DEFAULT 0,
    -- As the master last had it. NULL if it is not the master's.
    position INTEGER,
    master_text TEXT,
    master_points REAL
);

CREATE TABLE group_members (
    notebook TEXT NOT NULL,
    identity INTEGER NOT NULL REFERENCES identities,
    number INTEGER NOT NULL,
    PRIMARY KEY (notebook, identity)
);

CREATE TABLE requests (
    id INTEGER PRIMARY KEY,
    identity INTEGER NOT NULL REFERENCES identities,
    notebook TEXT NOT NULL,
    part TEXT NOT NULL,
    text TEXT NOT NULL,
    reply TEXT,
    replied_by TEXT,
    replied_at TEXT
);
CREATE INDEX requests_by_identity ON requests (identity, notebook);

CREATE TABLE overrides (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    identity INTEGER NOT NULL REFERENCES identities,
    notebook TEXT NOT NULL,
    part TEXT NOT NULL,
    value REAL NOT NULL,
    reason TEXT NOT NULL,
    author TEXT NOT NULL,
    -- What its author saw. If any of these changes, the override is flagged.
    work TEXT,
    max_total REAL NOT NULL,
    basis TEXT NOT NULL
);

CREATE TABLE extensions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    identity INTEGER NOT NULL REFERENCES identities,
    notebook TEXT NOT NULL,
    until TEXT NOT NULL,
    reason TEXT NOT NULL,
    author TEXT NOT NULL,
    origin TEXT NOT NULL CHECK (origin IN ('staff', 'lms extension', 'lms due date'))
);

CREATE TABLE dropped (
    notebook TEXT NOT NULL,
    part TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (notebook, part)
);

CREATE TABLE decisions (
    identity INTEGER NOT NULL REFERENCES identities,
    notebook TEXT NOT NULL,
    kind TEXT NOT NULL,
    evidence TEXT NOT NULL,  -- new evidence opens the flag again
    reason TEXT NOT NULL,
    author TEXT NOT NULL,
    PRIMARY KEY (notebook, identity, kind, evidence)
);

CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    identity INTEGER REFERENCES identities,  -- NULL if it concerns the whole class
    notebook TEXT NOT NULL,
    author TEXT NOT NULL,
    event TEXT NOT NULL
);

-- The site's.

CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    role TEXT NOT NULL CHECK (role IN ('student', 'marker', 'staff')),
    name TEXT NOT NULL,  -- a student's id on the roster, or a label for a member of staff
    issued TEXT NOT NULL,
    revoked TEXT
);

CREATE TABLE sessions (
    hash TEXT PRIMARY KEY,
    token TEXT NOT NULL REFERENCES tokens ON DELETE CASCADE,
    began TEXT NOT NULL
);
CREATE INDEX sessions_by_token ON sessions (token);
