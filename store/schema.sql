-- Format 1. docs/storage.md explains it. Times are microseconds since 1970; enumerations are those of core/.
-- `verify` compares each definition with a database's, letter for letter: changing one makes a new format.

-- The archive. `chain` is null in the tail, whose small blocks are later merged and sealed.
CREATE TABLE blocks (
  first_seq  INTEGER PRIMARY KEY,
  events     INTEGER NOT NULL,
  first_time INTEGER NOT NULL,
  last_time  INTEGER NOT NULL,
  text_bytes INTEGER NOT NULL,
  digest     BLOB NOT NULL,
  chain      BLOB
);
CREATE INDEX blocks_by_time ON blocks (last_time);
-- Pruning deletes from here, and keeps the hashes above.
CREATE TABLE block_data (
  first_seq INTEGER PRIMARY KEY,
  filter    BLOB NOT NULL,
  directory BLOB NOT NULL,
  data      BLOB NOT NULL
);
CREATE TABLE prunings (time INTEGER NOT NULL, through_seq INTEGER NOT NULL, events INTEGER NOT NULL);
-- Objects' last states from pruned blocks, as baseline events in zstd frames.
CREATE TABLE kept_states (row INTEGER PRIMARY KEY, event BLOB NOT NULL);

-- Sources.
CREATE TABLE positions (source TEXT PRIMARY KEY, position TEXT NOT NULL, delivered INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE source_gaps (noticed INTEGER NOT NULL, source TEXT NOT NULL, description TEXT NOT NULL);
CREATE TABLE quarantine (
  noticed INTEGER NOT NULL,
  source  TEXT NOT NULL,
  place   TEXT NOT NULL,
  cause   TEXT NOT NULL,
  length  INTEGER NOT NULL,
  text    TEXT,
  UNIQUE (source, place, cause, length)
);
-- Events by cluster and minute.
CREATE TABLE activity (
  minute  INTEGER NOT NULL,
  cluster TEXT NOT NULL,
  events  INTEGER NOT NULL,
  PRIMARY KEY (minute, cluster)
) WITHOUT ROWID;

-- Identity.
CREATE TABLE callers (
  id         INTEGER PRIMARY KEY,
  hash       INTEGER NOT NULL,
  cluster    TEXT NOT NULL,
  username   TEXT NOT NULL,
  token      TEXT,
  pod        TEXT,
  first_time INTEGER,
  last_time  INTEGER,
  events     INTEGER NOT NULL DEFAULT 0,
  key        TEXT NOT NULL
);
CREATE INDEX callers_by_hash ON callers (hash);
CREATE INDEX callers_by_username ON callers (username);
CREATE INDEX callers_by_token ON callers (token) WHERE token IS NOT NULL;
CREATE INDEX callers_by_pod ON callers (pod) WHERE pod IS NOT NULL;
-- The callers whose requests may be those of someone other than their username.
CREATE INDEX callers_for_others ON callers (id) WHERE instr(key, '"impersonated":{') OR instr(key, '"arn":');
CREATE TABLE actors (
  id       INTEGER PRIMARY KEY,
  caller   INTEGER NOT NULL,
  origin   INTEGER NOT NULL,
  name     TEXT NOT NULL,
  acted_as TEXT,
  record   TEXT NOT NULL
);
CREATE INDEX actors_by_caller ON actors (caller);
CREATE INDEX actors_by_name ON actors (name);
CREATE INDEX actors_by_acted_as ON actors (acted_as) WHERE acted_as IS NOT NULL;
CREATE TABLE accesses (
  target   TEXT NOT NULL,
  kind     INTEGER NOT NULL,
  cluster  TEXT NOT NULL,
  opened   INTEGER NOT NULL,
  audit_id TEXT NOT NULL,
  caller   INTEGER NOT NULL,
  closed   INTEGER NOT NULL,
  PRIMARY KEY (target, kind, cluster, opened, audit_id, caller)
) WITHOUT ROWID;
CREATE INDEX accesses_by_caller ON accesses (caller);
CREATE TABLE grants (
  username   TEXT NOT NULL,
  cluster    TEXT NOT NULL,
  reason     TEXT NOT NULL,
  first_time INTEGER NOT NULL,
  PRIMARY KEY (username, cluster, reason)
) WITHOUT ROWID;

-- Objects and the requests on them. The columns of `requests` are those of kw::Row.
CREATE TABLE objects (
  id        INTEGER PRIMARY KEY,
  cluster   TEXT NOT NULL,
  api_group TEXT NOT NULL,
  resource  TEXT NOT NULL,
  namespace TEXT NOT NULL,
  name      TEXT NOT NULL,
  UNIQUE (resource, api_group, cluster, namespace, name)
);
CREATE TABLE requests (
  id           INTEGER PRIMARY KEY,
  time         INTEGER,
  tie          INTEGER,
  kind         INTEGER,
  object       INTEGER,
  actor        INTEGER,
  origin       INTEGER,
  verb         INTEGER,
  api_version  TEXT,
  subresource  TEXT,
  code         INTEGER,
  outcome      INTEGER,
  effect       INTEGER,
  uid          INTEGER,
  version      INTEGER,
  base_version INTEGER,
  generation   INTEGER,
  previous     INTEGER,
  gap          INTEGER,
  shown        INTEGER
);
CREATE INDEX requests_by_object ON requests (object, time);
CREATE INDEX requests_by_time ON requests (time);
CREATE INDEX requests_not_by_controllers ON requests (time) WHERE origin > 0;

-- What verdicts rested on, and the rules that could not answer.
CREATE TABLE lookups (key INTEGER, time INTEGER, row INTEGER, since INTEGER, PRIMARY KEY (key, time, row)) WITHOUT ROWID;
CREATE INDEX lookups_by_row ON lookups (row);
CREATE TABLE marks (key INTEGER, time INTEGER, tie INTEGER, row INTEGER, PRIMARY KEY (key, time, tie, row)) WITHOUT ROWID;
CREATE INDEX marks_by_row ON marks (row);
CREATE TABLE unevaluated (row INTEGER, rule TEXT, error INTEGER, reason TEXT, PRIMARY KEY (row, rule, reason)) WITHOUT ROWID;

-- Raisings and withdrawals, append-only and hash-chained. A raising replaces an earlier one with the same id.
CREATE TABLE journal (
  number    INTEGER PRIMARY KEY,
  recorded  INTEGER NOT NULL,
  action    TEXT NOT NULL CHECK (action IN ('raise', 'withdraw')),
  violation TEXT NOT NULL,
  row       INTEGER NOT NULL,
  time      INTEGER NOT NULL,
  chain     BLOB NOT NULL,
  record    TEXT NOT NULL
);
CREATE INDEX journal_by_violation ON journal (violation);
CREATE INDEX journal_by_row ON journal (row);
CREATE INDEX journal_by_time ON journal (time, violation);

-- What was done to this database and with it, append-only and hash-chained. `subject` is the violation, for triage.
CREATE TABLE logbook (
  number  INTEGER PRIMARY KEY,
  time    INTEGER NOT NULL,
  kind    TEXT NOT NULL,
  subject TEXT NOT NULL,
  chain   BLOB NOT NULL,
  record  TEXT NOT NULL
);
CREATE INDEX logbook_by_subject ON logbook (subject, kind);
CREATE INDEX logbook_by_kind ON logbook (kind);

-- Where each hash chain ends, so that a removed end shows.
CREATE TABLE heads (chain TEXT PRIMARY KEY, length INTEGER NOT NULL, link BLOB NOT NULL) WITHOUT ROWID;
INSERT INTO heads VALUES ('blocks', 0, x''), ('tail', 0, x''), ('journal', 0, x''), ('logbook', 0, x'');

CREATE VIEW standing AS
SELECT * FROM journal AS entry
WHERE action = 'raise' AND number = (SELECT max(number) FROM journal WHERE violation = entry.violation);

CREATE VIEW violations AS
SELECT violation                                  AS id,
       json_extract(record, '$.time')             AS time,
       json_extract(record, '$.cluster')          AS cluster,
       json_extract(record, '$.rule')             AS rule,
       json_extract(record, '$.severity')         AS severity,
       json_extract(record, '$.actor.name')       AS actor,
       json_extract(record, '$.origin')           AS origin,
       json_extract(record, '$.verb')             AS verb,
       json_extract(record, '$.outcome')          AS outcome,
       json_extract(record, '$.object.group')     AS api_group,
       json_extract(record, '$.object.resource')  AS resource,
       json_extract(record, '$.object.namespace') AS namespace,
       json_extract(record, '$.object.name')      AS name,
       json_extract(record, '$.path')             AS path,
       json_extract(record, '$.message')          AS message,
       json_extract(record, '$.auditID')          AS audit_id,
       record
FROM standing;
