CREATE TABLE runs (
     id TEXT PRIMARY KEY, repository TEXT NOT NULL, created INTEGER NOT NULL,
     ended INTEGER, owner TEXT, pid INTEGER, heartbeat INTEGER
   );
CREATE INDEX runs_by_repository ON runs (repository, created);
CREATE TABLE events (
     seq INTEGER PRIMARY KEY AUTOINCREMENT, run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
     at INTEGER NOT NULL, type TEXT NOT NULL, body TEXT NOT NULL
   );
CREATE INDEX events_by_run ON events (run, seq);
CREATE TABLE records (
     kind TEXT NOT NULL, key TEXT NOT NULL, updated INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (kind, key)
   );
PRAGMA user_version = 1;
INSERT INTO runs VALUES ('run_dded7943e2', '/home/user/project/.git', 1798871759153, NULL, '1fe87ead-4adb-42d4-98ca-78c770576266', 9302, 1798871762614);
INSERT INTO events VALUES (1, 'run_dded7943e2', 1798871759153, 'created', '{"type":"created","plan":{"kind":"spawn","title":"landed, cut","sessionID":"ses_d2ae35519ffeSjpgQdAjAAocCS","directory":"/home/user/project","depth":1,"tasks":[{"id":"landed","agent":"worker","prompt":"landed","needs":[],"checks":[{"kind":"command","command":"grep -q whole landed.txt"}],"maxIterations":3,"isolate":{}},{"id":"cut","agent":"worker","prompt":"cut","needs":[],"checks":[{"kind":"command","command":"grep -q whole cut.txt"}],"maxIterations":3,"isolate":{}}],"budget":{"usd":25,"tokens":20000000},"landing":{"checkout":"/home/user/project","target":"refs/heads/main"}}}');
INSERT INTO events VALUES (2, 'run_dded7943e2', 1798871759167, 'routed', '{"type":"routed","task":"landed","model":{"model":"a/one"},"reasons":["the session''s model"]}');
INSERT INTO events VALUES (3, 'run_dded7943e2', 1798871759169, 'routed', '{"type":"routed","task":"cut","model":{"model":"a/one"},"reasons":["the session''s model"]}');
INSERT INTO events VALUES (4, 'run_dded7943e2', 1798871759170, 'phase', '{"type":"phase","task":"landed","phase":"queued"}');
INSERT INTO events VALUES (5, 'run_dded7943e2', 1798871759171, 'phase', '{"type":"phase","task":"cut","phase":"queued"}');
INSERT INTO events VALUES (6, 'run_dded7943e2', 1798871759172, 'phase', '{"type":"phase","task":"landed","phase":"working"}');
INSERT INTO events VALUES (7, 'run_dded7943e2', 1798871759174, 'phase', '{"type":"phase","task":"cut","phase":"working"}');
INSERT INTO events VALUES (8, 'run_dded7943e2', 1798871759216, 'workspace', '{"type":"workspace","task":"landed","workspace":{"checkout":"/home/user/project","target":"refs/heads/main","branch":"ultra/run_dded7943e2/landed","base":"c850f993b07d28a7614fbb7bb92a3b097f93438c","directory":"/home/user/.local/share/opencode-ultra/worktrees/run_dded7943e2/landed"}}');
INSERT INTO events VALUES (9, 'run_dded7943e2', 1798871759217, 'workspace', '{"type":"workspace","task":"cut","workspace":{"checkout":"/home/user/project","target":"refs/heads/main","branch":"ultra/run_dded7943e2/cut","base":"c850f993b07d28a7614fbb7bb92a3b097f93438c","directory":"/home/user/.local/share/opencode-ultra/worktrees/run_dded7943e2/cut"}}');
INSERT INTO events VALUES (10, 'run_dded7943e2', 1798871759256, 'workspace', '{"type":"workspace","task":"landed","workspace":{"checkout":"/home/user/project","target":"refs/heads/main","branch":"ultra/run_dded7943e2/landed","base":"c850f993b07d28a7614fbb7bb92a3b097f93438c","directory":"/home/user/.local/share/opencode-ultra/worktrees/run_dded7943e2/landed","setupFiles":[]}}');
INSERT INTO events VALUES (11, 'run_dded7943e2', 1798871759291, 'workspace', '{"type":"workspace","task":"cut","workspace":{"checkout":"/home/user/project","target":"refs/heads/main","branch":"ultra/run_dded7943e2/cut","base":"c850f993b07d28a7614fbb7bb92a3b097f93438c","directory":"/home/user/.local/share/opencode-ultra/worktrees/run_dded7943e2/cut","setupFiles":[]}}');
INSERT INTO events VALUES (12, 'run_dded7943e2', 1798871759478, 'session', '{"type":"session","task":"landed","sessionID":"ses_d2ae3459cffeSGvHU1on9pphqk"}');
INSERT INTO events VALUES (13, 'run_dded7943e2', 1798871759512, 'session', '{"type":"session","task":"cut","sessionID":"ses_d2ae34575ffehkQEKITLnAqGAt"}');
INSERT INTO events VALUES (14, 'run_dded7943e2', 1798871759524, 'briefed', '{"type":"briefed","task":"landed","sessionID":"ses_d2ae3459cffeSGvHU1on9pphqk"}');
INSERT INTO events VALUES (15, 'run_dded7943e2', 1798871760053, 'briefed', '{"type":"briefed","task":"cut","sessionID":"ses_d2ae34575ffehkQEKITLnAqGAt"}');
INSERT INTO events VALUES (16, 'run_dded7943e2', 1798871762282, 'spent', '{"type":"spent","task":"landed","model":"a/one","usage":{"tokens":110,"cost":0.00011}}');
INSERT INTO events VALUES (17, 'run_dded7943e2', 1798871762517, 'spent', '{"type":"spent","task":"landed","model":"a/one","usage":{"tokens":110,"cost":0.00011}}');
INSERT INTO events VALUES (18, 'run_dded7943e2', 1798871762643, 'spent', '{"type":"spent","task":"landed","model":"a/one","usage":{"tokens":110,"cost":0.00011}}');
INSERT INTO events VALUES (19, 'run_dded7943e2', 1798871762712, 'answered', '{"type":"answered","task":"landed","report":"Wrote landed.txt."}');
INSERT INTO events VALUES (20, 'run_dded7943e2', 1798871762817, 'phase', '{"type":"phase","task":"landed","phase":"checking"}');
INSERT INTO events VALUES (21, 'run_dded7943e2', 1798871762829, 'checked', '{"type":"checked","task":"landed","result":{"name":"grep -q whole landed.txt","passed":true,"output":""}}');
INSERT INTO events VALUES (22, 'run_dded7943e2', 1798871762840, 'phase', '{"type":"phase","task":"landed","phase":"landing"}');
INSERT INTO events VALUES (23, 'run_dded7943e2', 1798871762902, 'checked', '{"type":"checked","task":"landed","result":{"name":"grep -q whole landed.txt (after the merge)","passed":true,"output":""}}');
INSERT INTO events VALUES (24, 'run_dded7943e2', 1798871762906, 'advancing', '{"type":"advancing","task":"landed","from":"c850f993b07d28a7614fbb7bb92a3b097f93438c","to":"9208ddb05931af37af633c246986cf54f923c2f9"}');
INSERT INTO events VALUES (25, 'run_dded7943e2', 1798871763034, 'finished', '{"type":"finished","task":"landed","outcome":{"status":"verified","report":"Wrote landed.txt.","changes":{"files":["landed.txt","notes.txt"],"alteredTests":[],"diff":"diff --git a/landed.txt b/landed.txt\nnew file mode 100644\nindex 0000000..b7d5e2f\n--- /dev/null\n+++ b/landed.txt\n@@ -0,0 +1 @@\n+whole\ndiff --git a/notes.txt b/notes.txt\nindex b2f931a..b80f223 100644\n--- a/notes.txt\n+++ b/notes.txt\n@@ -1,5 +1,5 @@\n one\n two\n-three\n+THREE\n four\n five","landed":{"from":"c850f993b07d28a7614fbb7bb92a3b097f93438c","to":"9208ddb05931af37af633c246986cf54f923c2f9"}}}}');
INSERT INTO events VALUES (26, 'run_dded7943e2', 1798871763194, 'spent', '{"type":"spent","task":"cut","model":"a/one","usage":{"tokens":110,"cost":0.00011}}');
INSERT INTO events VALUES (27, 'run_dded7943e2', 1798871763365, 'spent', '{"type":"spent","task":"cut","model":"a/one","usage":{"tokens":110,"cost":0.00011}}');
