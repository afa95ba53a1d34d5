-- Generated from the schema modules with hash 1cc06dd3c97625ad. Do not edit.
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
CREATE INDEX "idx_slots_annotator_kind_round"
    ON "slots" ("annotator", "kind", "round")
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
CREATE TRIGGER slots_tally AFTER INSERT ON slots WHEN new.kind != 'human' BEGIN
            INSERT INTO tallies VALUES (new.kind, new.annotator, 1)
            ON CONFLICT DO UPDATE SET size = size + 1;
        END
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
CREATE TRIGGER slots_index_first AFTER INSERT ON slots BEGIN INSERT INTO label_index SELECT j.key AS field, j.value, t.key, a.seq, a.kind, a.annotator
    FROM annotations a, trajectories t, json_each(json_set(a.labels, '$.verdict', a.verdict)) j
    WHERE a.seq = new.seq AND t.id = a.trajectory AND j.value IS NOT NULL
        AND a.status = 'labelled' AND a.purpose != 'practice'; END
;
CREATE TRIGGER slots_index_next AFTER UPDATE ON slots BEGIN DELETE FROM label_index WHERE (field, value, key, seq) IN (SELECT field, value, key, seq FROM (SELECT j.key AS field, j.value, t.key, a.seq, a.kind, a.annotator
    FROM annotations a, trajectories t, json_each(json_set(a.labels, '$.verdict', a.verdict)) j
    WHERE a.seq = old.seq AND t.id = a.trajectory AND j.value IS NOT NULL
        AND a.status = 'labelled' AND a.purpose != 'practice')); INSERT INTO label_index SELECT j.key AS field, j.value, t.key, a.seq, a.kind, a.annotator
    FROM annotations a, trajectories t, json_each(json_set(a.labels, '$.verdict', a.verdict)) j
    WHERE a.seq = new.seq AND t.id = a.trajectory AND j.value IS NOT NULL
        AND a.status = 'labelled' AND a.purpose != 'practice'; END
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
CREATE TABLE questions (name TEXT, version TEXT, body TEXT NOT NULL, model TEXT NOT NULL, created_at TEXT NOT NULL, revision INTEGER NOT NULL, PRIMARY KEY (name, version)) WITHOUT ROWID
;
CREATE TABLE answers (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, question TEXT NOT NULL, version TEXT NOT NULL, trajectory TEXT NOT NULL, annotator TEXT NOT NULL, kind TEXT NOT NULL, status TEXT NOT NULL, value, steps_hash TEXT NOT NULL, revision INTEGER NOT NULL, created_at TEXT NOT NULL, unsupported INTEGER NOT NULL, details TEXT NOT NULL)
;
CREATE INDEX "idx_answers_trajectory"
    ON "answers" ("trajectory")
;
CREATE TRIGGER answers_refuse_update BEFORE UPDATE ON answers BEGIN SELECT RAISE(ABORT, 'answers are append-only'); END
;
CREATE TRIGGER answers_refuse_delete BEFORE DELETE ON answers BEGIN SELECT RAISE(ABORT, 'answers are append-only'); END
;
CREATE TABLE answer_slots (question TEXT, kind TEXT, version TEXT, annotator TEXT, key INTEGER, seq INTEGER NOT NULL, status TEXT NOT NULL, value, unsupported INTEGER NOT NULL, PRIMARY KEY (question, kind, version, annotator, key)) WITHOUT ROWID
;
CREATE TRIGGER answers_fill_slot AFTER INSERT ON answers BEGIN
            INSERT INTO answer_slots
            SELECT new.question, new.kind, new.version, new.annotator, key,
                new.seq, new.status, new.value, new.unsupported
            FROM trajectories WHERE id = new.trajectory
            ON CONFLICT (question, kind, version, annotator, key) DO UPDATE
            SET seq = new.seq, status = new.status, value = new.value, unsupported = new.unsupported
            WHERE (new.revision, new.created_at, new.id)
                > (SELECT revision, created_at, id FROM answers WHERE seq = answer_slots.seq);
        END
;
