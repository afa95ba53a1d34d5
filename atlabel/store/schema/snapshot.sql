-- Generated from the schema modules with hash 136fa2820cc71afb. Do not edit.
CREATE TABLE "trajectories" (
   "key" INTEGER PRIMARY KEY,
   "id" TEXT NOT NULL,
   "source_id" TEXT,
   "dataset" TEXT NOT NULL,
   "model" TEXT,
   "family" TEXT NOT NULL,
   "previous" TEXT,
   "steps" INTEGER NOT NULL,
   "tool_calls" INTEGER NOT NULL,
   "request" TEXT NOT NULL,
   "steps_hash" TEXT NOT NULL
)
;
CREATE UNIQUE INDEX "idx_trajectories_id"
    ON "trajectories" ("id")
;
CREATE INDEX "idx_trajectories_source_id"
    ON "trajectories" ("source_id")
;
CREATE INDEX "idx_trajectories_dataset"
    ON "trajectories" ("dataset")
;
CREATE INDEX "idx_trajectories_family"
    ON "trajectories" ("family")
;
CREATE TABLE "headings" (
   "key" INTEGER PRIMARY KEY,
   "body" BLOB
)
;
CREATE TABLE "chunks" (
   "key" INTEGER,
   "first_step" INTEGER,
   "body" BLOB,
   PRIMARY KEY ("key", "first_step")
)
;
CREATE VIRTUAL TABLE words USING fts5(system, user, agent, tool, definitions, content='', columnsize=0, tokenize='unicode61 remove_diacritics 2')
;
CREATE TABLE "annotations" (
   "seq" INTEGER PRIMARY KEY,
   "id" TEXT NOT NULL,
   "trajectory" TEXT NOT NULL,
   "annotator" TEXT NOT NULL,
   "kind" TEXT NOT NULL,
   "round" TEXT NOT NULL,
   "check_name" TEXT NOT NULL,
   "purpose" TEXT,
   "taxonomy" TEXT,
   "status" TEXT,
   "verdict" TEXT,
   "labels" TEXT,
   "flagged" INTEGER,
   "seconds" REAL,
   "supersedes" TEXT,
   "revision" INTEGER,
   "created_at" TEXT NOT NULL,
   "details" TEXT
)
;
CREATE UNIQUE INDEX "idx_annotations_id"
    ON "annotations" ("id")
;
CREATE INDEX "idx_annotations_trajectory"
    ON "annotations" ("trajectory")
;
CREATE TRIGGER annotations_refuse_update BEFORE UPDATE ON annotations BEGIN SELECT RAISE(ABORT, 'annotations are append-only'); END
;
CREATE TRIGGER annotations_refuse_delete BEFORE DELETE ON annotations BEGIN SELECT RAISE(ABORT, 'annotations are append-only'); END
;
CREATE TABLE slots (trajectory TEXT, annotator TEXT, kind TEXT, round TEXT, check_name TEXT, seq INTEGER NOT NULL, PRIMARY KEY (trajectory, annotator, kind, round, check_name)) WITHOUT ROWID
;
CREATE TRIGGER annotations_fill_slot AFTER INSERT ON annotations BEGIN
            INSERT INTO slots
            VALUES (new.trajectory, new.annotator, new.kind, new.round, new.check_name, new.seq)
            ON CONFLICT (trajectory, annotator, kind, round, check_name) DO UPDATE SET seq = new.seq
            WHERE (new.revision, new.created_at, new.id)
                > (SELECT revision, created_at, id FROM annotations WHERE seq = slots.seq);
        END
;
CREATE VIEW current_annotations AS
            SELECT a.seq, a.id, s.trajectory, s.annotator, s.kind, s.round, s.check_name,
                a.purpose, a.taxonomy, a.status, a.verdict, a.labels, a.flagged, a.seconds,
                a.supersedes, a.revision, a.created_at, a.details
            FROM slots s JOIN annotations a ON a.seq = s.seq WHERE a.status != 'withdrawn'
;
CREATE TABLE tallies (kind TEXT, name TEXT, size INTEGER, PRIMARY KEY (kind, name)) WITHOUT ROWID
;
CREATE TABLE "taxonomies" (
   "ref" TEXT PRIMARY KEY,
   "body" TEXT
)
;
CREATE TABLE "settings" (
   "name" TEXT PRIMARY KEY,
   "value" TEXT
)
;
CREATE TABLE "drafts" (
   "annotator" TEXT,
   "round" TEXT,
   "trajectory" TEXT,
   "body" TEXT,
   PRIMARY KEY ("annotator", "round", "trajectory")
)
;
CREATE TABLE "preferences" (
   "annotator" TEXT,
   "name" TEXT,
   "value" TEXT,
   PRIMARY KEY ("annotator", "name")
)
;
CREATE TABLE rounds (name TEXT, kind TEXT NOT NULL, is_open INTEGER NOT NULL, lease_minutes REAL NOT NULL, seed INTEGER NOT NULL, recipe TEXT NOT NULL, created_at TEXT NOT NULL, closed INTEGER NOT NULL, whole INTEGER NOT NULL DEFAULT 1, revision INTEGER NOT NULL DEFAULT 1, PRIMARY KEY (name)) WITHOUT ROWID
;
CREATE TABLE round_members (round TEXT, annotator TEXT, active INTEGER NOT NULL, whole INTEGER NOT NULL DEFAULT 1, revision INTEGER NOT NULL DEFAULT 1, PRIMARY KEY (round, annotator)) WITHOUT ROWID
;
CREATE TABLE round_items (round TEXT, trajectory TEXT, wanted INTEGER NOT NULL, gold INTEGER NOT NULL, proposal TEXT NOT NULL, answer TEXT NOT NULL, whole INTEGER NOT NULL DEFAULT 1, revision INTEGER NOT NULL DEFAULT 1, PRIMARY KEY (round, trajectory)) WITHOUT ROWID
;
CREATE TABLE assignments (round TEXT, annotator TEXT, trajectory TEXT, place INTEGER NOT NULL, expires REAL NOT NULL, active INTEGER NOT NULL, whole INTEGER NOT NULL DEFAULT 1, revision INTEGER NOT NULL DEFAULT 1, PRIMARY KEY (round, trajectory, annotator)) WITHOUT ROWID
;
CREATE TABLE rulings (id TEXT, dimension TEXT NOT NULL, leaf TEXT NOT NULL, text TEXT NOT NULL, author TEXT NOT NULL, trajectory TEXT NOT NULL, taxonomy TEXT NOT NULL, created_at TEXT NOT NULL, retired INTEGER NOT NULL, whole INTEGER NOT NULL DEFAULT 1, revision INTEGER NOT NULL DEFAULT 1, PRIMARY KEY (id)) WITHOUT ROWID
;
CREATE TABLE taxonomy_steps (old TEXT, new TEXT NOT NULL, mapping TEXT NOT NULL, whole INTEGER NOT NULL DEFAULT 1, revision INTEGER NOT NULL DEFAULT 1, PRIMARY KEY (old)) WITHOUT ROWID
;
CREATE INDEX "idx_assignments_round_annotator_active_place"
    ON "assignments" ("round", "annotator", "active", "place")
;
CREATE INDEX slots_of_people ON slots (round, annotator, seq) WHERE kind = 'human'
;
CREATE INDEX decisions ON annotations (trajectory) WHERE purpose = 'decision'
;
CREATE TABLE facets (id INTEGER PRIMARY KEY, name TEXT, value, UNIQUE (name, value))
;
CREATE TABLE faceted (facet INTEGER, key INTEGER, PRIMARY KEY (facet, key)) WITHOUT ROWID
;
CREATE TABLE label_index (field TEXT, value TEXT, key INTEGER, seq INTEGER, kind TEXT, annotator TEXT, PRIMARY KEY (field, value, key, seq)) WITHOUT ROWID
;
CREATE TABLE "rules" (
   "id" INTEGER PRIMARY KEY,
   "name" TEXT,
   "pack" TEXT,
   "reason" TEXT,
   "severity" TEXT,
   "action" TEXT,
   "suggestion" TEXT,
   "reads_labels" INTEGER
)
;
CREATE UNIQUE INDEX "idx_rules_name"
    ON "rules" ("name")
;
CREATE TABLE hits (rule INTEGER, key INTEGER, number INTEGER, step INTEGER, since INTEGER, evidence TEXT, PRIMARY KEY (rule, key, number)) WITHOUT ROWID
;
CREATE TABLE "restored" (
   "key" INTEGER PRIMARY KEY
)
;
CREATE TABLE "clusters" (
   "key" INTEGER PRIMARY KEY,
   "first" INTEGER
)
;
CREATE INDEX "idx_clusters_first"
    ON "clusters" ("first")
;
CREATE TABLE "samples" (
   "name" TEXT PRIMARY KEY,
   "body" TEXT,
   "population" TEXT
)
;
CREATE TABLE sampled (sample TEXT, key INTEGER, stratum TEXT, probability REAL, PRIMARY KEY (sample, key)) WITHOUT ROWID
;
CREATE TABLE "views" (
   "name" TEXT PRIMARY KEY,
   "query" TEXT
)
;
CREATE TABLE "attempts" (
   "id" TEXT PRIMARY KEY,
   "outcome" TEXT
)
;
CREATE TABLE "earlier_readings" (
   "trajectory" TEXT,
   "reading" TEXT,
   "body" BLOB,
   PRIMARY KEY ("trajectory", "reading")
)
;
CREATE TABLE "followed_versions" (
   "id" TEXT PRIMARY KEY,
   "trajectory" TEXT,
   "is_latest" INTEGER
)
;
CREATE INDEX "idx_followed_versions_trajectory_is_latest"
    ON "followed_versions" ("trajectory", "is_latest")
;
CREATE TABLE "replaced_parts" (
   "trajectory" TEXT PRIMARY KEY,
   "whole" TEXT
)
;
CREATE TABLE "outdated_hits" (
   "key" INTEGER PRIMARY KEY
)
;
CREATE TABLE "usage" (
   "key" INTEGER PRIMARY KEY,
   "input_tokens" INTEGER,
   "output_tokens" INTEGER,
   "cost" REAL,
   "seconds" REAL
)
;
CREATE TABLE "changed_trajectories" (
   "seq" INTEGER PRIMARY KEY,
   "key" INTEGER
)
;
CREATE TRIGGER trajectories_log_change AFTER UPDATE ON trajectories BEGIN INSERT INTO changed_trajectories (key) VALUES (new.key); END
;
CREATE TABLE "examinations" (
   "name" TEXT PRIMARY KEY,
   "version" TEXT,
   "last_change" INTEGER,
   "last_annotation" INTEGER
)
;
CREATE TABLE examined (name TEXT, block INTEGER, bits BLOB NOT NULL, PRIMARY KEY (name, block)) WITHOUT ROWID
;
CREATE TABLE "signatures" (
   "block" INTEGER PRIMARY KEY,
   "body" BLOB
)
;
CREATE TABLE tag_events (trajectory TEXT, name TEXT, annotator TEXT, kind TEXT, revision INTEGER, removed_by TEXT NOT NULL, created_at TEXT NOT NULL, PRIMARY KEY (trajectory, name, annotator, kind, revision)) WITHOUT ROWID
;
CREATE TABLE tagged (name TEXT, key INTEGER, annotator TEXT, kind TEXT, PRIMARY KEY (name, key, annotator, kind)) WITHOUT ROWID
;
CREATE INDEX "idx_tagged_key"
    ON "tagged" ("key")
;
CREATE TRIGGER tag_events_index AFTER INSERT ON tag_events
        WHEN NOT EXISTS (
            SELECT 1 FROM tag_events WHERE trajectory = new.trajectory AND name = new.name
                AND annotator = new.annotator AND kind = new.kind AND revision > new.revision
        ) BEGIN
            DELETE FROM tagged WHERE name = new.name AND annotator = new.annotator
                AND kind = new.kind
                AND key = (SELECT key FROM trajectories WHERE id = new.trajectory);
            INSERT INTO tagged SELECT new.name, key, new.annotator, new.kind FROM trajectories
                WHERE id = new.trajectory AND new.removed_by = '';
        END
;
CREATE TABLE verifications (id TEXT PRIMARY KEY, question TEXT NOT NULL, version TEXT NOT NULL, model TEXT NOT NULL, annotator TEXT NOT NULL, whole INTEGER NOT NULL, revision INTEGER NOT NULL, design TEXT NOT NULL, candidates TEXT NOT NULL)
;
CREATE TABLE verification_items (verification TEXT, trajectory TEXT, annotator TEXT NOT NULL, place INTEGER NOT NULL, stratum INTEGER NOT NULL, answered_before INTEGER NOT NULL, whole INTEGER NOT NULL DEFAULT 1, revision INTEGER NOT NULL DEFAULT 1, PRIMARY KEY (verification, trajectory)) WITHOUT ROWID
;
CREATE INDEX "idx_verification_items_verification_annotator_place"
    ON "verification_items" ("verification", "annotator", "place")
;
CREATE TABLE label_patterns (id INTEGER PRIMARY KEY, annotator TEXT, kind TEXT, round TEXT, check_name TEXT, verdict TEXT, labels TEXT, purpose TEXT, status TEXT, taxonomy TEXT, flagged INTEGER, has_details INTEGER, has_no_fit INTEGER, size INTEGER, microseconds REAL, UNIQUE (annotator, kind, round, check_name, verdict, labels, purpose, status, taxonomy, flagged, has_details, has_no_fit))
;
CREATE TABLE ordered_slots (key INTEGER, kind TEXT, annotator TEXT, round TEXT, check_name TEXT, seq INTEGER, pattern INTEGER, PRIMARY KEY (key, kind, annotator, round, check_name)) WITHOUT ROWID
;
CREATE VIEW recounted_patterns AS
            SELECT a.annotator, a.kind, a.round, a.check_name, coalesce(a.verdict, ''), a.labels, a.purpose, a.status, coalesce(a.taxonomy, ''), a.flagged, a.details != '{}', CASE WHEN instr(a.details, '"no_fit"') AND json_valid(a.details) THEN json_type(a.details, '$.no_fit') IS NOT NULL ELSE 0 END, count(*), total(round(a.seconds * 1e6))
            FROM annotations a WHERE a.seq IN (SELECT seq FROM slots) GROUP BY a.annotator, a.kind, a.round, a.check_name, coalesce(a.verdict, ''), a.labels, a.purpose, a.status, coalesce(a.taxonomy, ''), a.flagged, a.details != '{}', CASE WHEN instr(a.details, '"no_fit"') AND json_valid(a.details) THEN json_type(a.details, '$.no_fit') IS NOT NULL ELSE 0 END
;
CREATE VIEW recounted_slots AS
            SELECT t.key, a.kind, a.annotator, a.round, a.check_name, a.seq, p.id AS pattern
            FROM annotations a CROSS JOIN trajectories t CROSS JOIN label_patterns p
            WHERE a.seq IN (SELECT seq FROM slots) AND t.id = a.trajectory AND p.annotator = (a.annotator) AND p.kind = (a.kind) AND p.round = (a.round) AND p.check_name = (a.check_name) AND p.verdict = (coalesce(a.verdict, '')) AND p.labels = (a.labels) AND p.purpose = (a.purpose) AND p.status = (a.status) AND p.taxonomy = (coalesce(a.taxonomy, '')) AND p.flagged = (a.flagged) AND p.has_details = (a.details != '{}') AND p.has_no_fit = (CASE WHEN instr(a.details, '"no_fit"') AND json_valid(a.details) THEN json_type(a.details, '$.no_fit') IS NOT NULL ELSE 0 END)
;
CREATE TRIGGER slots_index_first AFTER INSERT ON slots BEGIN 
        INSERT INTO label_patterns (annotator, kind, round, check_name, verdict, labels, purpose, status, taxonomy, flagged, has_details, has_no_fit, size, microseconds)
            SELECT a.annotator, a.kind, a.round, a.check_name, coalesce(a.verdict, ''), a.labels, a.purpose, a.status, coalesce(a.taxonomy, ''), a.flagged, a.details != '{}', CASE WHEN instr(a.details, '"no_fit"') AND json_valid(a.details) THEN json_type(a.details, '$.no_fit') IS NOT NULL ELSE 0 END, 1, round(a.seconds * 1e6) FROM annotations a WHERE a.seq = new.seq
            ON CONFLICT (annotator, kind, round, check_name, verdict, labels, purpose, status, taxonomy, flagged, has_details, has_no_fit) DO UPDATE
            SET size = size + 1, microseconds = microseconds + excluded.microseconds;
        INSERT INTO ordered_slots
            SELECT t.key, new.kind, new.annotator, new.round, new.check_name, new.seq, p.id
            FROM trajectories t, annotations a CROSS JOIN label_patterns p
            WHERE t.id = new.trajectory AND a.seq = new.seq AND p.annotator = (a.annotator) AND p.kind = (a.kind) AND p.round = (a.round) AND p.check_name = (a.check_name) AND p.verdict = (coalesce(a.verdict, '')) AND p.labels = (a.labels) AND p.purpose = (a.purpose) AND p.status = (a.status) AND p.taxonomy = (coalesce(a.taxonomy, '')) AND p.flagged = (a.flagged) AND p.has_details = (a.details != '{}') AND p.has_no_fit = (CASE WHEN instr(a.details, '"no_fit"') AND json_valid(a.details) THEN json_type(a.details, '$.no_fit') IS NOT NULL ELSE 0 END);
        INSERT INTO label_index
            SELECT 'verdict', a.verdict, t.key, a.seq, a.kind, a.annotator
            FROM annotations a CROSS JOIN trajectories t
            WHERE a.seq = new.seq AND t.id = new.trajectory AND a.verdict IS NOT NULL
                AND a.status = 'labelled' AND a.purpose != 'practice';
        INSERT INTO label_index
            SELECT j.key, j.value, t.key, a.seq, a.kind, a.annotator
            FROM annotations a CROSS JOIN trajectories t CROSS JOIN json_each(a.labels) j
            WHERE a.seq = new.seq AND a.labels != '{}' AND t.id = new.trajectory
                AND j.key != 'verdict' AND a.status = 'labelled' AND a.purpose != 'practice'; END
;
CREATE TRIGGER slots_index_next AFTER UPDATE ON slots BEGIN 
        UPDATE label_patterns SET size = size - 1,
            microseconds = microseconds - (SELECT round(a.seconds * 1e6) FROM annotations a WHERE a.seq = old.seq)
            WHERE id = (
                SELECT p.id FROM annotations a CROSS JOIN label_patterns p
                WHERE a.seq = old.seq AND p.annotator = (a.annotator) AND p.kind = (a.kind) AND p.round = (a.round) AND p.check_name = (a.check_name) AND p.verdict = (coalesce(a.verdict, '')) AND p.labels = (a.labels) AND p.purpose = (a.purpose) AND p.status = (a.status) AND p.taxonomy = (coalesce(a.taxonomy, '')) AND p.flagged = (a.flagged) AND p.has_details = (a.details != '{}') AND p.has_no_fit = (CASE WHEN instr(a.details, '"no_fit"') AND json_valid(a.details) THEN json_type(a.details, '$.no_fit') IS NOT NULL ELSE 0 END));
        DELETE FROM ordered_slots WHERE key = (SELECT key FROM trajectories WHERE id = new.trajectory) AND seq = old.seq;
        DELETE FROM label_index WHERE key = (SELECT key FROM trajectories WHERE id = new.trajectory) AND seq = old.seq AND (field, value) IN (
            SELECT j.key, j.value
            FROM annotations a, json_each(json_set(a.labels, '$.verdict', a.verdict)) j
            WHERE a.seq = old.seq); 
        INSERT INTO label_patterns (annotator, kind, round, check_name, verdict, labels, purpose, status, taxonomy, flagged, has_details, has_no_fit, size, microseconds)
            SELECT a.annotator, a.kind, a.round, a.check_name, coalesce(a.verdict, ''), a.labels, a.purpose, a.status, coalesce(a.taxonomy, ''), a.flagged, a.details != '{}', CASE WHEN instr(a.details, '"no_fit"') AND json_valid(a.details) THEN json_type(a.details, '$.no_fit') IS NOT NULL ELSE 0 END, 1, round(a.seconds * 1e6) FROM annotations a WHERE a.seq = new.seq
            ON CONFLICT (annotator, kind, round, check_name, verdict, labels, purpose, status, taxonomy, flagged, has_details, has_no_fit) DO UPDATE
            SET size = size + 1, microseconds = microseconds + excluded.microseconds;
        INSERT INTO ordered_slots
            SELECT t.key, new.kind, new.annotator, new.round, new.check_name, new.seq, p.id
            FROM trajectories t, annotations a CROSS JOIN label_patterns p
            WHERE t.id = new.trajectory AND a.seq = new.seq AND p.annotator = (a.annotator) AND p.kind = (a.kind) AND p.round = (a.round) AND p.check_name = (a.check_name) AND p.verdict = (coalesce(a.verdict, '')) AND p.labels = (a.labels) AND p.purpose = (a.purpose) AND p.status = (a.status) AND p.taxonomy = (coalesce(a.taxonomy, '')) AND p.flagged = (a.flagged) AND p.has_details = (a.details != '{}') AND p.has_no_fit = (CASE WHEN instr(a.details, '"no_fit"') AND json_valid(a.details) THEN json_type(a.details, '$.no_fit') IS NOT NULL ELSE 0 END);
        INSERT INTO label_index
            SELECT 'verdict', a.verdict, t.key, a.seq, a.kind, a.annotator
            FROM annotations a CROSS JOIN trajectories t
            WHERE a.seq = new.seq AND t.id = new.trajectory AND a.verdict IS NOT NULL
                AND a.status = 'labelled' AND a.purpose != 'practice';
        INSERT INTO label_index
            SELECT j.key, j.value, t.key, a.seq, a.kind, a.annotator
            FROM annotations a CROSS JOIN trajectories t CROSS JOIN json_each(a.labels) j
            WHERE a.seq = new.seq AND a.labels != '{}' AND t.id = new.trajectory
                AND j.key != 'verdict' AND a.status = 'labelled' AND a.purpose != 'practice'; END
;
CREATE INDEX slots_by_annotator ON slots (annotator, kind, round, seq)
;
CREATE VIEW peoples_labels AS 
    SELECT seq, id, trajectory, annotator, round, check_name, purpose, status, verdict, labels,
        flagged, created_at, CASE WHEN json_valid(details) THEN details END AS details,
        purpose IN ('rating', 'verification') AND status IN ('labelled', 'cannot_judge') AS is_rating
    FROM current_annotations WHERE kind = 'human'
;
CREATE VIEW votes AS 
    SELECT * FROM peoples_labels a WHERE a.is_rating AND NOT EXISTS (
        SELECT 1 FROM peoples_labels later
        WHERE later.trajectory = a.trajectory AND later.annotator = a.annotator
            AND later.check_name = a.check_name AND later.round != a.round AND later.is_rating
            AND (later.created_at, later.id) > (a.created_at, a.id))
;
CREATE VIEW vote_pairs AS 
    SELECT a.trajectory, a.verdict != b.verdict AS verdicts_differ,
        CASE WHEN a.labels = b.labels THEN 0 ELSE (
            SELECT count(*) FROM json_each(a.labels) mine
            WHERE EXISTS (
                SELECT 1 FROM json_each(b.labels) other
                WHERE other.key = mine.key AND other.value != mine.value)
            OR EXISTS (SELECT 1 FROM json_each(b.details, '$.no_fit') WHERE key = mine.key)
        ) END AS leaf_clashes
    FROM votes a JOIN votes b ON b.trajectory = a.trajectory AND b.annotator != a.annotator
    WHERE a.verdict IS NOT NULL AND b.verdict IS NOT NULL
;
CREATE VIEW recounted_states AS SELECT t.id AS trajectory, t.key, EXISTS (SELECT 1 FROM peoples_labels a WHERE a.trajectory = t.id AND a.purpose NOT IN ('decision', 'practice')
        AND a.status NOT IN ('skipped', 'flag_only')) AS rated, (SELECT coalesce(min(annotator) != max(annotator), 0) FROM peoples_labels a WHERE a.trajectory = t.id
        AND a.purpose NOT IN ('decision', 'practice') AND a.status NOT IN ('skipped', 'flag_only')) AS rated_twice, d.seq IS NULL AND EXISTS (SELECT 1 FROM vote_pairs
        WHERE trajectory = t.id AND (verdicts_differ OR leaf_clashes)) AS disputed, EXISTS (SELECT 1 FROM peoples_labels a WHERE a.trajectory = t.id AND a.flagged
        AND NOT EXISTS (SELECT 1 FROM json_each(d.details, '$.settles') WHERE value = a.id)) AS flagged, d.seq IS NULL AND EXISTS (SELECT 1 FROM annotations WHERE trajectory = t.id AND purpose = 'decision') AND EXISTS (SELECT 1 FROM 
    peoples_labels x WHERE x.trajectory = t.id AND x.purpose = 'decision'
    AND (x.status != 'skipped' OR json_array_length(x.details, '$.settles') > 0)) AS reopened, d.seq IS NOT NULL AS decided, d.seq IS NOT NULL AND d.status != 'labelled' AS excluded FROM trajectories t LEFT JOIN annotations d ON d.seq = CASE WHEN EXISTS (SELECT 1 FROM annotations WHERE trajectory = t.id AND purpose = 'decision') THEN (
    SELECT CASE WHEN x.status != 'skipped' THEN x.seq END FROM 
    peoples_labels x WHERE x.trajectory = t.id AND x.purpose = 'decision'
    AND (x.status != 'skipped' OR json_array_length(x.details, '$.settles') > 0)
    AND NOT EXISTS (
        SELECT 1 FROM votes v WHERE v.trajectory = t.id
        AND v.id NOT IN (SELECT value FROM json_each(x.details, '$.settles')))
    ORDER BY coalesce(json_array_length(x.details, '$.settles'), 0) DESC, x.created_at DESC, x.id DESC
    LIMIT 1) END
;
CREATE TABLE review_states (key INTEGER PRIMARY KEY, rated INTEGER NOT NULL, rated_twice INTEGER NOT NULL, disputed INTEGER NOT NULL, flagged INTEGER NOT NULL, reopened INTEGER NOT NULL, decided INTEGER NOT NULL, excluded INTEGER NOT NULL)
;
CREATE INDEX waiting_states ON review_states (key, disputed, flagged, reopened) WHERE disputed OR flagged OR reopened
;
CREATE INDEX decided_states ON review_states (key, excluded, decided) WHERE decided
;
CREATE TRIGGER slots_review_first AFTER INSERT ON slots WHEN new.kind = 'human' BEGIN
                DELETE FROM review_states
                    WHERE key = (SELECT key FROM trajectories WHERE id = new.trajectory);
                INSERT INTO review_states SELECT key, rated, rated_twice, disputed, flagged, reopened, decided, excluded FROM recounted_states WHERE trajectory = new.trajectory;
            END
;
CREATE TRIGGER slots_review_next AFTER UPDATE ON slots WHEN new.kind = 'human' BEGIN
                DELETE FROM review_states
                    WHERE key = (SELECT key FROM trajectories WHERE id = new.trajectory);
                INSERT INTO review_states SELECT key, rated, rated_twice, disputed, flagged, reopened, decided, excluded FROM recounted_states WHERE trajectory = new.trajectory;
            END
;
CREATE INDEX timed_labels ON annotations (annotator, created_at DESC, id, round) WHERE kind = 'human' AND seconds > 0
;
CREATE INDEX items_with_answers ON round_items (round) WHERE answer != ''
;
CREATE TABLE questions (name TEXT, version TEXT, body TEXT NOT NULL, model TEXT NOT NULL, created_at TEXT NOT NULL, revision INTEGER NOT NULL, PRIMARY KEY (name, version)) WITHOUT ROWID
;
CREATE TABLE answers (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, question TEXT NOT NULL, version TEXT NOT NULL, trajectory TEXT NOT NULL, annotator TEXT NOT NULL, kind TEXT NOT NULL, status TEXT NOT NULL, value, steps_hash TEXT NOT NULL, revision INTEGER NOT NULL, created_at TEXT NOT NULL, misquoted INTEGER NOT NULL, details TEXT NOT NULL)
;
CREATE INDEX "idx_answers_trajectory"
    ON "answers" ("trajectory")
;
CREATE TRIGGER answers_refuse_update BEFORE UPDATE ON answers BEGIN SELECT RAISE(ABORT, 'answers are append-only'); END
;
CREATE TRIGGER answers_refuse_delete BEFORE DELETE ON answers BEGIN SELECT RAISE(ABORT, 'answers are append-only'); END
;
CREATE TABLE answer_slots (question TEXT, kind TEXT, version TEXT, annotator TEXT, key INTEGER, seq INTEGER NOT NULL, status TEXT NOT NULL, value, misquoted INTEGER NOT NULL, PRIMARY KEY (question, kind, version, annotator, key)) WITHOUT ROWID
;
CREATE TRIGGER answers_fill_slot AFTER INSERT ON answers BEGIN
            INSERT INTO answer_slots
            SELECT new.question, new.kind, new.version, new.annotator, key,
                new.seq, new.status, new.value, new.misquoted
            FROM trajectories WHERE id = new.trajectory
            ON CONFLICT (question, kind, version, annotator, key) DO UPDATE
            SET seq = new.seq, status = new.status, value = new.value, misquoted = new.misquoted
            WHERE (new.revision, new.created_at, new.id)
                > (SELECT revision, created_at, id FROM answers WHERE seq = answer_slots.seq);
        END
;
CREATE TABLE "invitations" (
   "person" TEXT PRIMARY KEY,
   "token_hash" TEXT NOT NULL,
   "name" TEXT NOT NULL,
   "role" TEXT NOT NULL,
   "created_at" TEXT NOT NULL,
   "expires_at" TEXT,
   "revoked_at" TEXT
)
;
CREATE UNIQUE INDEX "idx_invitations_token_hash"
    ON "invitations" ("token_hash")
;
CREATE TABLE prompts (owner TEXT, name TEXT, id TEXT, body TEXT NOT NULL, whole INTEGER NOT NULL DEFAULT 1, revision INTEGER NOT NULL, PRIMARY KEY (owner, name, id))
;
