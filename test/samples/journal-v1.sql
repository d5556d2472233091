PRAGMA user_version = 1;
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
INSERT INTO runs VALUES ('run_774dd019c8', '/home/user/project/.git', 1798219721819, 1798219726520, NULL, NULL, 1798219726343);
INSERT INTO runs VALUES ('run_e1c959631a', '/home/user/project/.git', 1798219726521, NULL, NULL, NULL, 1798219726521);
INSERT INTO events VALUES (1, 'run_774dd019c8', 1798219721819, 'created', '{"type":"created","plan":{"kind":"spawn","title":"list, write, flaky","sessionID":"5901f778-0fdb-4301-87cf-32a97a09f24d","directory":"/home/user/project","depth":1,"tasks":[{"id":"list","agent":"worker","prompt":"list","needs":[],"checks":[{"kind":"schema","schema":{"type":"array"}}],"maxIterations":3},{"id":"write","agent":"worker","prompt":"write ${item}","needs":["list"],"checks":[{"kind":"command","command":"ls 日本語.txt"}],"maxIterations":3,"isolate":{},"each":{"task":"list","field":""}},{"id":"flaky","agent":"worker","prompt":"flaky","needs":[],"checks":[],"maxIterations":3}],"budget":{"usd":25,"tokens":20000000},"landing":{"checkout":"/home/user/project","target":"refs/heads/main"}}}');
INSERT INTO events VALUES (2, 'run_774dd019c8', 1798219721966, 'routed', '{"type":"routed","task":"list","model":{"model":"a/one"},"reasons":["the session''s model"]}');
INSERT INTO events VALUES (3, 'run_774dd019c8', 1798219721967, 'routed', '{"type":"routed","task":"flaky","model":{"model":"a/one"},"reasons":["the session''s model"]}');
INSERT INTO events VALUES (4, 'run_774dd019c8', 1798219721967, 'phase', '{"type":"phase","task":"list","phase":"queued"}');
INSERT INTO events VALUES (5, 'run_774dd019c8', 1798219722026, 'phase', '{"type":"phase","task":"flaky","phase":"queued"}');
INSERT INTO events VALUES (6, 'run_774dd019c8', 1798219722027, 'phase', '{"type":"phase","task":"list","phase":"working"}');
INSERT INTO events VALUES (7, 'run_774dd019c8', 1798219722087, 'phase', '{"type":"phase","task":"flaky","phase":"working"}');
INSERT INTO events VALUES (8, 'run_774dd019c8', 1798219722159, 'session', '{"type":"session","task":"list","sessionID":"8b5da6c4-66e3-432a-bc93-b2da63bf71dd"}');
INSERT INTO events VALUES (9, 'run_774dd019c8', 1798219722159, 'session', '{"type":"session","task":"flaky","sessionID":"7502c062-dde7-4ea7-a7bb-a2c85114f723"}');
INSERT INTO events VALUES (10, 'run_774dd019c8', 1798219722207, 'briefed', '{"type":"briefed","task":"list","sessionID":"8b5da6c4-66e3-432a-bc93-b2da63bf71dd"}');
INSERT INTO events VALUES (11, 'run_774dd019c8', 1798219722217, 'briefed', '{"type":"briefed","task":"flaky","sessionID":"7502c062-dde7-4ea7-a7bb-a2c85114f723"}');
INSERT INTO events VALUES (12, 'run_774dd019c8', 1798219722262, 'answered', '{"type":"answered","task":"list","report":"[\"一\"]"}');
INSERT INTO events VALUES (13, 'run_774dd019c8', 1798219722273, 'phase', '{"type":"phase","task":"list","phase":"checking"}');
INSERT INTO events VALUES (14, 'run_774dd019c8', 1798219722302, 'finished', '{"type":"finished","task":"flaky","outcome":{"status":"failed","cause":"empty","detail":"the child ended its turn with no answer","report":"","changes":{"files":[],"alteredTests":[]}}}');
INSERT INTO events VALUES (15, 'run_774dd019c8', 1798219722353, 'checked', '{"type":"checked","task":"list","result":{"name":"schema","passed":true,"output":""}}');
INSERT INTO events VALUES (16, 'run_774dd019c8', 1798219722354, 'finished', '{"type":"finished","task":"list","outcome":{"status":"done","result":["一"],"report":"[\"一\"]","changes":{"files":[],"alteredTests":[]}}}');
INSERT INTO events VALUES (17, 'run_774dd019c8', 1798219722356, 'expanded', '{"type":"expanded","task":"write","tasks":[{"id":"write[1]","agent":"worker","prompt":"write 一","description":"write: 一","needs":[],"checks":[{"kind":"command","command":"ls 日本語.txt"}],"maxIterations":3,"isolate":{}}]}');
INSERT INTO events VALUES (18, 'run_774dd019c8', 1798219722438, 'routed', '{"type":"routed","task":"write[1]","model":{"model":"a/one"},"reasons":["the session''s model"]}');
INSERT INTO events VALUES (19, 'run_774dd019c8', 1798219722439, 'phase', '{"type":"phase","task":"write[1]","phase":"queued"}');
INSERT INTO events VALUES (20, 'run_774dd019c8', 1798219722475, 'phase', '{"type":"phase","task":"write[1]","phase":"working"}');
INSERT INTO events VALUES (21, 'run_774dd019c8', 1798219723085, 'workspace', '{"type":"workspace","task":"write[1]","workspace":{"checkout":"/home/user/project","target":"refs/heads/main","branch":"ultra/run_774dd019c8/write-1-a4kelg","base":"b3e2327d7e6cfc34b9968f11587131a60a8fefa9","directory":"/home/user/data/opencode-ultra/worktrees/run_774dd019c8/write-1-a4kelg"}}');
INSERT INTO events VALUES (22, 'run_774dd019c8', 1798219723386, 'workspace', '{"type":"workspace","task":"write[1]","workspace":{"checkout":"/home/user/project","target":"refs/heads/main","branch":"ultra/run_774dd019c8/write-1-a4kelg","base":"b3e2327d7e6cfc34b9968f11587131a60a8fefa9","directory":"/home/user/data/opencode-ultra/worktrees/run_774dd019c8/write-1-a4kelg","setupFiles":[]}}');
INSERT INTO events VALUES (23, 'run_774dd019c8', 1798219723409, 'session', '{"type":"session","task":"write[1]","sessionID":"14370853-0c5b-4391-b5b5-10ddeff99cec"}');
INSERT INTO events VALUES (24, 'run_774dd019c8', 1798219723409, 'briefed', '{"type":"briefed","task":"write[1]","sessionID":"14370853-0c5b-4391-b5b5-10ddeff99cec"}');
INSERT INTO events VALUES (25, 'run_774dd019c8', 1798219723410, 'answered', '{"type":"answered","task":"write[1]","report":"Finished."}');
INSERT INTO events VALUES (26, 'run_774dd019c8', 1798219724018, 'phase', '{"type":"phase","task":"write[1]","phase":"checking"}');
INSERT INTO events VALUES (27, 'run_774dd019c8', 1798219724428, 'checked', '{"type":"checked","task":"write[1]","result":{"name":"ls 日本語.txt","passed":true,"output":"日本語.txt"}}');
INSERT INTO events VALUES (28, 'run_774dd019c8', 1798219724555, 'phase', '{"type":"phase","task":"write[1]","phase":"landing"}');
INSERT INTO events VALUES (29, 'run_774dd019c8', 1798219725038, 'checked', '{"type":"checked","task":"write[1]","result":{"name":"ls 日本語.txt (after the merge)","passed":true,"output":"日本語.txt"}}');
INSERT INTO events VALUES (30, 'run_774dd019c8', 1798219725105, 'advancing', '{"type":"advancing","task":"write[1]","from":"b3e2327d7e6cfc34b9968f11587131a60a8fefa9","to":"fcf92e46fa6b228c6b12032b86ba48707fcf9c8f"}');
INSERT INTO events VALUES (31, 'run_774dd019c8', 1798219725941, 'finished', '{"type":"finished","task":"write[1]","outcome":{"status":"verified","report":"Finished.","changes":{"files":["日本語.txt"],"alteredTests":[],"diff":"diff --git a/日本語.txt b/日本語.txt\nnew file mode 100644\nindex 0000000..c1b0730\n--- /dev/null\n+++ b/日本語.txt\n@@ -0,0 +1 @@\n+x\n\\ No newline at end of file","landed":{"from":"b3e2327d7e6cfc34b9968f11587131a60a8fefa9","to":"fcf92e46fa6b228c6b12032b86ba48707fcf9c8f"}}}}');
INSERT INTO events VALUES (32, 'run_774dd019c8', 1798219725942, 'finished', '{"type":"finished","task":"write","outcome":{"status":"verified","report":"### write: 一\nFinished.","result":["Finished."]}}');
INSERT INTO events VALUES (33, 'run_774dd019c8', 1798219725943, 'ended', '{"type":"ended"}');
INSERT INTO events VALUES (34, 'run_774dd019c8', 1798219726343, 'resumed', '{"type":"resumed","sessionID":"5901f778-0fdb-4301-87cf-32a97a09f24d","budget":{"usd":25,"tokens":20000000}}');
INSERT INTO events VALUES (35, 'run_774dd019c8', 1798219726421, 'routed', '{"type":"routed","task":"flaky","model":{"model":"a/one"},"reasons":["the session''s model"]}');
INSERT INTO events VALUES (36, 'run_774dd019c8', 1798219726421, 'phase', '{"type":"phase","task":"flaky","phase":"queued"}');
INSERT INTO events VALUES (37, 'run_774dd019c8', 1798219726422, 'phase', '{"type":"phase","task":"flaky","phase":"working"}');
INSERT INTO events VALUES (38, 'run_774dd019c8', 1798219726423, 'answered', '{"type":"answered","task":"flaky","report":"Finished."}');
INSERT INTO events VALUES (39, 'run_774dd019c8', 1798219726424, 'finished', '{"type":"finished","task":"flaky","outcome":{"status":"done","report":"Finished.","changes":{"files":[],"alteredTests":[]}}}');
INSERT INTO events VALUES (40, 'run_774dd019c8', 1798219726520, 'ended', '{"type":"ended"}');
INSERT INTO events VALUES (41, 'run_e1c959631a', 1798219726521, 'created', '{"type":"created","plan":{"kind":"spawn","title":"Interrupted","sessionID":"ses_user","directory":"/home/user/project","depth":1,"budget":{"usd":5,"tokens":1000000},"tasks":[{"id":"near","agent":"worker","prompt":"near","needs":[],"checks":[],"maxIterations":3},{"id":"far","agent":"worker","prompt":"far","needs":[],"checks":[],"maxIterations":3,"isolate":{},"remote":true},{"id":"later","agent":"worker","prompt":"later","needs":[],"checks":[],"maxIterations":3}]}}');
INSERT INTO events VALUES (42, 'run_e1c959631a', 1798219726569, 'phase', '{"type":"phase","task":"near","phase":"working"}');
INSERT INTO events VALUES (43, 'run_e1c959631a', 1798219726569, 'session', '{"type":"session","task":"near","sessionID":"ses_child"}');
INSERT INTO events VALUES (44, 'run_e1c959631a', 1798219726569, 'baseline', '{"type":"baseline","task":"near","tree":"4b825dc642cb6eb9a060e54bf8d69288fbee4904"}');
INSERT INTO events VALUES (45, 'run_e1c959631a', 1798219726569, 'spent', '{"type":"spent","task":"near","model":"a/one","usage":{"tokens":220,"cost":0.5}}');
INSERT INTO events VALUES (46, 'run_e1c959631a', 1798219726592, 'held', '{"type":"held","task":"near","by":"permission for read"}');
INSERT INTO events VALUES (47, 'run_e1c959631a', 1798219726593, 'job', '{"type":"job","task":"far","id":"job-1"}');
INSERT INTO events VALUES (48, 'run_e1c959631a', 1798219726593, 'finished', '{"type":"finished","task":"later","outcome":{"status":"parked","until":1798288126569,"detail":"a/one has no quota left","report":""}}');
INSERT INTO events VALUES (49, 'run_e1c959631a', 1798219726593, 'cancel-requested', '{"type":"cancel-requested","task":"far"}');
INSERT INTO records VALUES ('trace-global', '', 1798219726636, '{"on":true}');
INSERT INTO records VALUES ('trace-project', '/home/user/project', 1798219726724, '{"on":true,"storage":"local"}');
INSERT INTO records VALUES ('trace-session', 'ses_user', 1798219726724, '{"on":true}');
INSERT INTO records VALUES ('trace-store', '/home/user/project/.opencode/traces', 1798219726962, 'true');
INSERT INTO records VALUES ('trace-pruned', '/home/user/project/.opencode/traces', 1798219726962, '1798219726962');
INSERT INTO records VALUES ('profiles.v1', '/home/user/project
2138', 1798219726998, '{"profile":"cheap","profiles":["cheap"],"pid":2138}');
INSERT INTO records VALUES ('auto-effort.v1', 'run_e1c959631a', 1798219726999, '{"level":"high"}');
INSERT INTO records VALUES ('session-choices.v1', 'ses_user', 1798219726999, '{"selected":"adaptive/auto","lastReal":"a/one"}');
INSERT INTO records VALUES ('health.v1', 'a/one', 1798219726999, '{"kind":"quota","at":1798219726999,"until":1798288126999,"streak":1,"open":false}');
INSERT INTO records VALUES ('escalation.v1', 'run_e1c959631a near', 1798219726999, '{"reason":"Too hard","evidence":"Two failed checks"}');
INSERT INTO records VALUES ('parked.v1', 'ses_user run_e1c959631a', 1798219726999, '{"sessionID":"ses_user","runID":"run_e1c959631a","directory":"/home/user/project","until":1798288126999,"models":["a/one"],"selections":["a/one"],"state":"held","wakes":3,"restarts":0,"pid":1}');
INSERT INTO records VALUES ('receipt.v1', 'ses_user f607249b-af5a-4c5c-86dd-2baf3b91e040', 1798219726999, '{"at":1798219726999,"event":"switched","subject":"worker","model":"b/one","reasons":["a/one has no quota left"]}');
INSERT INTO records VALUES ('evolve-scan', '/home/user/project', 1798219727126, '{"version":1,"next":2,"entries":[{"id":"abc123","number":1,"accepted":true,"content":"585b34917384"}]}');
INSERT INTO records VALUES ('evolve-mark', 'abc123 /home/user/project/.git', 1798219727182, '{"version":1,"state":"failed","detail":"did not land, and its run has been pruned"}');
INSERT INTO records VALUES ('cli-order', 'channel/1', 1798219727212, '{"action":"resume","runID":"run_e1c959631a"}');
INSERT INTO records VALUES ('cli-receipt', 'channel/1', 1798219727212, '{"runID":"run_e1c959631a"}');
INSERT INTO records VALUES ('cli-session', 'ses_cli', 1798219727212, 'true');
INSERT INTO records VALUES ('persona.v1', 'ses_user', 1798219727233, '{"lock":{"persona":"spec","agent":"sisyphus"}}');
INSERT INTO records VALUES ('todos/1', 'ses_user', 1798219727255, '[{"content":"テストを書く","status":"pending"}]');
INSERT INTO records VALUES ('toasts.v1', 'ses_user', 1798219727255, '{"pid":1,"toasts":["Moved to b/one"]}');
