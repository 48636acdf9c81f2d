#include "grader/course/gradebook/schema.h"

static const char FORMAT_1[] =
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);"
    "CREATE TABLE labs (lab TEXT PRIMARY KEY, title TEXT NOT NULL, edition TEXT NOT NULL);"
    "CREATE TABLE students (id TEXT PRIMARY KEY, name TEXT NOT NULL, roster TEXT, roster_id TEXT,"
    "  roster_name TEXT);"
    "CREATE TABLE sources (source TEXT PRIMARY KEY, files TEXT NOT NULL);"
    "CREATE TABLE submissions (student TEXT NOT NULL, lab TEXT NOT NULL, state TEXT NOT NULL,"
    "  source TEXT, notes TEXT NOT NULL, is_earlier INTEGER NOT NULL DEFAULT 0,"
    "  PRIMARY KEY (student, lab));"
    "CREATE TABLE results (edition TEXT NOT NULL, source TEXT NOT NULL, verdict TEXT NOT NULL,"
    "  result TEXT NOT NULL, PRIMARY KEY (edition, source))";

// Rows are only ever added. Each names the run that added it, and where several say the same
// thing, the latest holds.
static const char FORMAT_2[] =
    "ALTER TABLE settings RENAME TO old_settings; ALTER TABLE labs RENAME TO old_labs;"
    "ALTER TABLE students RENAME TO old_students; ALTER TABLE results RENAME TO old_results;"

    "CREATE TABLE runs (run INTEGER PRIMARY KEY, time TEXT NOT NULL, command TEXT NOT NULL);"
    "CREATE TABLE settings (run INTEGER NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL);"
    "CREATE TABLE labs (run INTEGER NOT NULL, lab TEXT NOT NULL, title TEXT NOT NULL,"
    "  version TEXT, points TEXT, is_closed INTEGER NOT NULL);"
    "CREATE VIEW current_labs AS SELECT * FROM labs"
    "  WHERE rowid IN (SELECT max(rowid) FROM labs GROUP BY lab);"

    // A student is a sender (intake/sender.h), or has neither key nor sender and is in `people`.
    "CREATE TABLE students (student INTEGER PRIMARY KEY, key TEXT UNIQUE, sender TEXT);"
    "CREATE TABLE people (run INTEGER NOT NULL, student INTEGER NOT NULL, person TEXT NOT NULL);"

    "CREATE TABLE hand_ins (hand_in INTEGER PRIMARY KEY, run INTEGER NOT NULL,"
    "  sender INTEGER NOT NULL, lab TEXT NOT NULL, state TEXT NOT NULL, source TEXT,"
    "  notes TEXT NOT NULL, details TEXT NOT NULL);"
    "CREATE INDEX hand_ins_by_sender ON hand_ins (sender, lab);"

    // Whose a hand-in is: a row for each owner, who is its sender until a person is found.
    "CREATE TABLE links (run INTEGER NOT NULL, hand_in INTEGER NOT NULL, student INTEGER NOT NULL,"
    "  roster TEXT, details TEXT NOT NULL);"
    "CREATE INDEX links_by_hand_in ON links (hand_in, run);"
    "CREATE INDEX links_by_student ON links (student);"
    "CREATE VIEW owners AS SELECT * FROM links"
    "  WHERE run = (SELECT max(run) FROM links AS later WHERE later.hand_in = links.hand_in);"

    // A result belongs to a source and a lab's fingerprint, so equal work is graded once.
    "CREATE TABLE results (result INTEGER PRIMARY KEY, run INTEGER NOT NULL,"
    "  fingerprint TEXT NOT NULL, source TEXT NOT NULL, is_grade INTEGER NOT NULL,"
    "  json TEXT NOT NULL);"
    "CREATE INDEX results_by_source ON results (source, fingerprint);"
    "CREATE TABLE grades (grade INTEGER PRIMARY KEY, run INTEGER NOT NULL,"
    "  hand_in INTEGER NOT NULL, result INTEGER NOT NULL, points TEXT, why TEXT NOT NULL);"
    "CREATE INDEX grades_by_hand_in ON grades (hand_in);"
    "CREATE TABLE adjustments (adjustment INTEGER PRIMARY KEY, run INTEGER NOT NULL,"
    "  student INTEGER NOT NULL, lab TEXT NOT NULL, kind TEXT NOT NULL, value TEXT NOT NULL,"
    "  why TEXT NOT NULL);"
    "CREATE INDEX adjustments_by_student ON adjustments (student, lab);"

    // What gpulab itself has written elsewhere, and so may write over.
    "CREATE TABLE uploads (run INTEGER NOT NULL, sheet TEXT NOT NULL, labs TEXT NOT NULL,"
    "  heading TEXT NOT NULL, cells TEXT NOT NULL);"
    "CREATE TABLE feedback (name TEXT NOT NULL, hash TEXT);"
    "CREATE INDEX feedback_by_name ON feedback (name);"

    // What format 1 held becomes the first run.
    "INSERT INTO runs SELECT 1, strftime('%Y-%m-%dT%H:%M:%SZ'), 'an earlier gpulab'"
    "  WHERE EXISTS (SELECT 1 FROM old_settings UNION ALL SELECT 1 FROM old_labs);"
    "INSERT INTO settings SELECT 1, name, value FROM old_settings;"
    "INSERT INTO labs SELECT 1, lab, title, NULL, NULL, 0 FROM old_labs;"
    "INSERT INTO students SELECT number, platform || char(10) || id || char(10) || name || "
    "char(10),"
    "  json_object('platform', platform, 'id', id, 'name', name, 'scope', '')"
    "  FROM (SELECT rowid AS number, id, name, CASE WHEN id GLOB 'participant-[0-9]*' THEN 'moodle'"
    "    WHEN id != name OR id GLOB 'anon_*' THEN 'canvas' ELSE 'folder' END AS platform"
    "    FROM old_students WHERE id IN (SELECT student FROM submissions));"
    "CREATE TEMP TABLE old_people AS SELECT rowid + (SELECT max(rowid) FROM old_students) AS "
    "number,"
    "  rowid AS sender, roster_id, roster_name, CASE WHEN roster_id GLOB 'participant-*'"
    "    THEN substr(roster_id, 13) ELSE '' END AS participant"
    "  FROM old_students WHERE roster = 'matched';"
    "INSERT INTO students (student) SELECT number FROM old_people;"
    "INSERT INTO people SELECT 1, number, json_object('id', roster_id, 'name', roster_name,"
    "  'keys', json(CASE WHEN participant = '' AND roster_id != ''"
    "    THEN json_object('id', lower(roster_id)) ELSE '{}' END), 'participant', participant,"
    "  'participants', json((SELECT json_group_array(json_object('lab', lab, 'number', "
    "participant))"
    "    FROM old_labs WHERE participant != ''))) FROM old_people;"
    "INSERT INTO hand_ins SELECT submissions.rowid, 1, old_students.rowid, lab, state, source,"
    "  notes, '{}' FROM submissions JOIN old_students ON id = student;"
    "INSERT INTO links SELECT 1, hand_in, coalesce(number, sender), roster, json_object('id', id)"
    "  FROM hand_ins JOIN old_students ON old_students.rowid = sender"
    "  LEFT JOIN old_people USING (sender);"
    "INSERT INTO results SELECT rowid, 1, edition, source,"
    "  verdict NOT IN ('fault', 'unsupported'), result FROM old_results;"
    "INSERT INTO grades (run, hand_in, result, why) SELECT 1, hand_in, result, 'a hand-in'"
    "  FROM hand_ins JOIN results USING (source) JOIN old_labs USING (lab)"
    "  WHERE json_extract(json, '$.lab') = lab ORDER BY fingerprint = edition, result;"
    "INSERT INTO feedback SELECT id || '.txt', NULL FROM old_students;"
    "DROP TABLE old_people; DROP TABLE old_settings; DROP TABLE old_labs; DROP TABLE old_students;"
    "DROP TABLE old_results; DROP TABLE submissions";

static const char *const MIGRATIONS[GRADEBOOK_FORMAT] = {FORMAT_1, FORMAT_2};

const Schema GRADEBOOK_SCHEMA = {0x47504c47 /* GPLG */, MIGRATIONS, GRADEBOOK_FORMAT};
