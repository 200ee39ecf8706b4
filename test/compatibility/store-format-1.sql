-- A store as Tollkeeper 0.1.0 wrote it. Never change it.
BEGIN TRANSACTION;
CREATE TABLE tollkeeper_attempts (table_name TEXT NOT NULL, execution_ctx TEXT NOT NULL DEFAULT '{}', attempt_id TEXT NOT NULL, run_id TEXT NOT NULL, phase TEXT NOT NULL,
      upstream TEXT NOT NULL, stage TEXT, PRIMARY KEY (table_name));
INSERT INTO "tollkeeper_attempts" VALUES('fact','{"ds": "2026-03-01"}','c0bcc660-b281-4772-a0e1-dc862cc6f54a','7a98a34a-afde-4f80-8e12-005aa1ae4898','signalled','[]',NULL);
INSERT INTO "tollkeeper_attempts" VALUES('report','{"ds": "2026-03-01"}','7c52702a-fdd1-43b3-a352-a3faa3804898','d64f07b2-3942-4051-bff5-afade9d4a52b','signalled','[{"table":"fact","context":{"ds":"2026-03-01"},"version":"2026-12-25T16:34:31.493370+00:00"}]',NULL);
CREATE TABLE tollkeeper_check_outcomes (table_name TEXT NOT NULL, execution_ctx TEXT NOT NULL DEFAULT '{}', check_name TEXT NOT NULL, attempt_id TEXT NOT NULL,
      outcome TEXT NOT NULL, executed_at TEXT NOT NULL, PRIMARY KEY (table_name, execution_ctx, check_name));
INSERT INTO "tollkeeper_check_outcomes" VALUES('fact','{"ds": "2026-03-02"}','positive','e71633b1-32d0-4b97-9de9-f44ac35806f0','failed','2026-12-25T16:34:31.662863+00:00');
INSERT INTO "tollkeeper_check_outcomes" VALUES('fact','{"ds": "2026-03-01"}','positive','c0bcc660-b281-4772-a0e1-dc862cc6f54a','passed','2026-12-25T16:34:33.614343+00:00');
CREATE TABLE tollkeeper_dq_results (table_name TEXT NOT NULL, execution_ctx TEXT NOT NULL DEFAULT '{}', check_name TEXT NOT NULL, passed INTEGER NOT NULL,
      details TEXT DEFAULT (''), executed_at TEXT NOT NULL, PRIMARY KEY (table_name, execution_ctx, check_name));
INSERT INTO "tollkeeper_dq_results" VALUES('fact','{"ds": "2026-03-02"}','positive',0,'1 violation','2026-12-25T16:34:31.662863+00:00');
INSERT INTO "tollkeeper_dq_results" VALUES('fact','{"ds": "2026-03-01"}','positive',1,'0 violations','2026-12-25T16:34:33.614343+00:00');
CREATE TABLE tollkeeper_format (id INTEGER NOT NULL, version INTEGER NOT NULL, revision INTEGER NOT NULL,
      PRIMARY KEY (id));
INSERT INTO "tollkeeper_format" VALUES(1,1,25);
CREATE TABLE tollkeeper_history (id INTEGER PRIMARY KEY, table_name TEXT NOT NULL, execution_ctx TEXT NOT NULL DEFAULT '{}', happened_at INTEGER NOT NULL, event TEXT NOT NULL,
      details TEXT NOT NULL, UNIQUE (table_name, id));
INSERT INTO "tollkeeper_history" VALUES(1,'fact','{"ds": "2026-03-01"}',1798216471494,'signalled','1 check passed');
INSERT INTO "tollkeeper_history" VALUES(2,'report','{"ds": "2026-03-01"}',1798216471585,'signalled','0 checks passed');
INSERT INTO "tollkeeper_history" VALUES(3,'fact','{"ds": "2026-03-02"}',1798216471673,'failed','check positive failed');
INSERT INTO "tollkeeper_history" VALUES(4,'report','{"ds": "2026-03-02"}',1798216471677,'blocked','fact [ds=2026-03-02] failed');
INSERT INTO "tollkeeper_history" VALUES(5,'fact','{"ds": "2026-03-01"}',1798216473516,'revoked','about to be written');
INSERT INTO "tollkeeper_history" VALUES(6,'fact','{"ds": "2026-03-01"}',1798216473636,'signalled','1 check passed');
INSERT INTO "tollkeeper_history" VALUES(7,'loaded','{"region": "Z\u00fcrich"}',1798216474941,'set','by loader: checked');
CREATE TABLE tollkeeper_leases (table_name TEXT NOT NULL, execution_ctx TEXT NOT NULL DEFAULT '{}', holder TEXT NOT NULL, database_id TEXT NOT NULL,
      expires_at INTEGER NOT NULL, query_id TEXT, PRIMARY KEY (table_name));
CREATE TABLE tollkeeper_links (upstream_table TEXT NOT NULL, upstream_ctx TEXT NOT NULL DEFAULT '{}',
    downstream_table TEXT NOT NULL, downstream_ctx TEXT NOT NULL DEFAULT '{}', upstream_version TEXT NOT NULL, downstream_version TEXT NOT NULL, reach TEXT,
      PRIMARY KEY (downstream_table, downstream_ctx, upstream_table, upstream_ctx));
INSERT INTO "tollkeeper_links" VALUES('fact','{"ds": "2026-03-01"}','report','{"ds": "2026-03-01"}','2026-12-25T16:34:31.493370+00:00','2026-12-25T16:34:31.584012+00:00','[{"ds":"2026-03-01"}]');
CREATE TABLE tollkeeper_runs (table_name TEXT NOT NULL, execution_ctx TEXT NOT NULL DEFAULT '{}', status TEXT NOT NULL, ended_at INTEGER NOT NULL,
      PRIMARY KEY (table_name, execution_ctx));
INSERT INTO "tollkeeper_runs" VALUES('fact','{"ds": "2026-03-01"}','passed',1798216473637);
INSERT INTO "tollkeeper_runs" VALUES('report','{"ds": "2026-03-01"}','passed',1798216471585);
INSERT INTO "tollkeeper_runs" VALUES('fact','{"ds": "2026-03-02"}','failed',1798216471672);
INSERT INTO "tollkeeper_runs" VALUES('report','{"ds": "2026-03-02"}','blocked',1798216471677);
CREATE TABLE tollkeeper_signal_deps (upstream_table TEXT NOT NULL, upstream_ctx TEXT NOT NULL DEFAULT '{}',
    downstream_table TEXT NOT NULL, downstream_ctx TEXT NOT NULL DEFAULT '{}', cascade_policy TEXT NOT NULL DEFAULT 'notify',
      PRIMARY KEY (upstream_table, upstream_ctx, downstream_table, downstream_ctx));
INSERT INTO "tollkeeper_signal_deps" VALUES('fact','{"ds": "2026-03-01"}','report','{"ds": "2026-03-01"}','notify');
CREATE TABLE tollkeeper_signals (table_name TEXT NOT NULL, execution_ctx TEXT NOT NULL DEFAULT '{}', status TEXT NOT NULL, execution_ts TEXT NOT NULL,
      updated_at TEXT NOT NULL, check_summary TEXT DEFAULT (''), metadata TEXT DEFAULT ('{}'),
      PRIMARY KEY (table_name, execution_ctx));
INSERT INTO "tollkeeper_signals" VALUES('report','{"ds": "2026-03-01"}','passed','2026-12-25T16:34:31.584012+00:00','2026-12-25T16:34:31.584012+00:00','0 checks passed','{"engine":"sqlite","path":"data.db"}');
INSERT INTO "tollkeeper_signals" VALUES('fact','{"ds": "2026-03-01"}','passed','2026-12-25T16:34:33.635243+00:00','2026-12-25T16:34:33.635243+00:00','1 check passed','{"engine":"sqlite","path":"data.db"}');
INSERT INTO "tollkeeper_signals" VALUES('loaded','{"region": "Z\u00fcrich"}','passed','2026-12-25T16:34:34.940756+00:00','2026-12-25T16:34:34.940756+00:00','set by hand','{"set_by":"loader","reason":"checked"}');
CREATE TABLE tollkeeper_writes (table_name TEXT NOT NULL, execution_ctx TEXT NOT NULL DEFAULT '{}', ordinal INTEGER NOT NULL,
      finished INTEGER NOT NULL, upstream TEXT NOT NULL, PRIMARY KEY (table_name, execution_ctx));
INSERT INTO "tollkeeper_writes" VALUES('report','{"ds": "2026-03-01"}',8,1,'[{"table":"fact","context":{"ds":"2026-03-01"},"version":"2026-12-25T16:34:31.493370+00:00"}]');
INSERT INTO "tollkeeper_writes" VALUES('fact','{"ds": "2026-03-02"}',13,1,'[]');
INSERT INTO "tollkeeper_writes" VALUES('fact','{"ds": "2026-03-01"}',20,1,'[]');
INSERT INTO "tollkeeper_writes" VALUES('loaded','{"region": "Z\u00fcrich"}',25,1,'[]');
COMMIT;
