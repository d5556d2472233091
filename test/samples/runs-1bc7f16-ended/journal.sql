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
INSERT INTO runs VALUES ('run_bfd299fee0', '/home/user/project/.git', 1798871768437, 1798871774668, NULL, NULL, 1798871773885);
INSERT INTO runs VALUES ('run_2da8525110', '/home/user/project/.git', 1798871775008, 1798871776011, NULL, NULL, 1798871776010);
INSERT INTO events VALUES (1, 'run_bfd299fee0', 1798871768437, 'created', '{"type":"created","plan":{"kind":"spawn","title":"landed, failed","sessionID":"ses_d2ae32c6effex2VkcbbGO46k73","directory":"/home/user/project","depth":1,"tasks":[{"id":"landed","agent":"worker","prompt":"landed","needs":[],"checks":[{"kind":"command","command":"grep -q whole landed.txt"}],"maxIterations":3,"isolate":{}},{"id":"failed","agent":"worker","prompt":"failed","needs":[],"checks":[{"kind":"command","command":"grep -q whole failed.txt"}],"maxIterations":1,"isolate":{}}],"landing":{"checkout":"/home/user/project","target":"refs/heads/feature","land":"branch","isCarriedOn":false},"start":"54fc2a833eeef83d5541c6378da19051d5dd2518","folder":"","budget":{"usd":25,"tokens":20000000}}}');
INSERT INTO events VALUES (2, 'run_bfd299fee0', 1798871768439, 'phase', '{"type":"phase","task":"landed","phase":"queued"}');
INSERT INTO events VALUES (3, 'run_bfd299fee0', 1798871768441, 'phase', '{"type":"phase","task":"failed","phase":"queued"}');
INSERT INTO events VALUES (4, 'run_bfd299fee0', 1798871768534, 'routed', '{"type":"routed","task":"landed","model":{"model":"a/one"},"reasons":["the session''s model"]}');
INSERT INTO events VALUES (5, 'run_bfd299fee0', 1798871768535, 'routed', '{"type":"routed","task":"failed","model":{"model":"a/one"},"reasons":["the session''s model"]}');
INSERT INTO events VALUES (6, 'run_bfd299fee0', 1798871768538, 'phase', '{"type":"phase","task":"landed","phase":"working"}');
INSERT INTO events VALUES (7, 'run_bfd299fee0', 1798871768540, 'phase', '{"type":"phase","task":"failed","phase":"working"}');
INSERT INTO events VALUES (8, 'run_bfd299fee0', 1798871768588, 'workspace', '{"type":"workspace","task":"landed","workspace":{"keptFolder":"/home/user/.local/share/opencode-ultra/kept/run_bfd299fee0/landed","checkout":"/home/user/project","target":"refs/heads/feature","land":"branch","isCarriedOn":false,"base":"54fc2a833eeef83d5541c6378da19051d5dd2518","branch":"ultra/run_bfd299fee0/landed"}}');
INSERT INTO events VALUES (9, 'run_bfd299fee0', 1798871768642, 'workspace', '{"type":"workspace","task":"failed","workspace":{"keptFolder":"/home/user/.local/share/opencode-ultra/kept/run_bfd299fee0/failed","checkout":"/home/user/project","target":"refs/heads/feature","land":"branch","isCarriedOn":false,"base":"54fc2a833eeef83d5541c6378da19051d5dd2518","branch":"ultra/run_bfd299fee0/failed"}}');
INSERT INTO events VALUES (10, 'run_bfd299fee0', 1798871768654, 'workspace', '{"type":"workspace","task":"landed","workspace":{"keptFolder":"/home/user/.local/share/opencode-ultra/kept/run_bfd299fee0/landed","checkout":"/home/user/project","target":"refs/heads/feature","land":"branch","isCarriedOn":false,"base":"54fc2a833eeef83d5541c6378da19051d5dd2518","branch":"ultra/run_bfd299fee0/landed","directory":"/home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1"}}');
INSERT INTO events VALUES (11, 'run_bfd299fee0', 1798871768706, 'workspace', '{"type":"workspace","task":"failed","workspace":{"keptFolder":"/home/user/.local/share/opencode-ultra/kept/run_bfd299fee0/failed","checkout":"/home/user/project","target":"refs/heads/feature","land":"branch","isCarriedOn":false,"base":"54fc2a833eeef83d5541c6378da19051d5dd2518","branch":"ultra/run_bfd299fee0/failed","directory":"/home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2"}}');
INSERT INTO events VALUES (12, 'run_bfd299fee0', 1798871768959, 'started-red', '{"type":"started-red","task":"failed","result":{"name":"grep -q whole failed.txt","passed":false,"output":"grep: failed.txt: No such file or directory\n(exit 2)"}}');
INSERT INTO events VALUES (13, 'run_bfd299fee0', 1798871768965, 'started-red', '{"type":"started-red","task":"landed","result":{"name":"grep -q whole landed.txt","passed":false,"output":"grep: landed.txt: No such file or directory\n(exit 2)"}}');
INSERT INTO events VALUES (14, 'run_bfd299fee0', 1798871769273, 'session', '{"type":"session","task":"landed","sessionID":"ses_d2ae31f6affexyT0FLdH8fXmXJ"}');
INSERT INTO events VALUES (15, 'run_bfd299fee0', 1798871769278, 'session', '{"type":"session","task":"failed","sessionID":"ses_d2ae31f5bffeADflSGUs2GZtrp"}');
INSERT INTO events VALUES (16, 'run_bfd299fee0', 1798871769367, 'briefed', '{"type":"briefed","task":"landed","sessionID":"ses_d2ae31f6affexyT0FLdH8fXmXJ"}');
INSERT INTO events VALUES (17, 'run_bfd299fee0', 1798871769385, 'briefed', '{"type":"briefed","task":"failed","sessionID":"ses_d2ae31f5bffeADflSGUs2GZtrp"}');
INSERT INTO events VALUES (18, 'run_bfd299fee0', 1798871772786, 'spent', '{"type":"spent","task":"failed","agent":"worker","model":"a/one","usage":{"tokens":110,"cost":0.00011}}');
INSERT INTO events VALUES (19, 'run_bfd299fee0', 1798871772801, 'spent', '{"type":"spent","task":"landed","agent":"worker","model":"a/one","usage":{"tokens":110,"cost":0.00011}}');
INSERT INTO events VALUES (20, 'run_bfd299fee0', 1798871773260, 'spent', '{"type":"spent","task":"failed","agent":"worker","model":"a/one","usage":{"tokens":110,"cost":0.00011}}');
INSERT INTO events VALUES (21, 'run_bfd299fee0', 1798871773350, 'spent', '{"type":"spent","task":"landed","agent":"worker","model":"a/one","usage":{"tokens":110,"cost":0.00011}}');
INSERT INTO events VALUES (22, 'run_bfd299fee0', 1798871773543, 'spent', '{"type":"spent","task":"failed","agent":"worker","model":"a/one","usage":{"tokens":110,"cost":0.00011}}');
INSERT INTO events VALUES (23, 'run_bfd299fee0', 1798871773642, 'answered', '{"type":"answered","task":"failed","report":"Wrote half of failed.txt."}');
INSERT INTO events VALUES (24, 'run_bfd299fee0', 1798871773822, 'spent', '{"type":"spent","task":"landed","agent":"worker","model":"a/one","usage":{"tokens":110,"cost":0.00011}}');
INSERT INTO events VALUES (25, 'run_bfd299fee0', 1798871773856, 'answered', '{"type":"answered","task":"landed","report":"Wrote landed.txt."}');
INSERT INTO events VALUES (26, 'run_bfd299fee0', 1798871774065, 'phase', '{"type":"phase","task":"failed","phase":"checking"}');
INSERT INTO events VALUES (27, 'run_bfd299fee0', 1798871774138, 'phase', '{"type":"phase","task":"landed","phase":"checking"}');
INSERT INTO events VALUES (28, 'run_bfd299fee0', 1798871774161, 'checked', '{"type":"checked","task":"landed","result":{"name":"grep -q whole landed.txt","passed":true,"output":"","ms":23}}');
INSERT INTO events VALUES (29, 'run_bfd299fee0', 1798871774187, 'checked', '{"type":"checked","task":"failed","result":{"name":"grep -q whole failed.txt","passed":false,"output":"(exit 1)","ms":32}}');
INSERT INTO events VALUES (30, 'run_bfd299fee0', 1798871774188, 'candidate', '{"type":"candidate","task":"landed","candidate":{"base":"54fc2a833eeef83d5541c6378da19051d5dd2518","commit":"91a9355710c4d93a7bc0a7c8b895b1d5cea1799b"}}');
INSERT INTO events VALUES (31, 'run_bfd299fee0', 1798871774190, 'phase', '{"type":"phase","task":"landed","phase":"landing"}');
INSERT INTO events VALUES (32, 'run_bfd299fee0', 1798871774211, 'evidence', '{"type":"evidence","task":"landed","evidence":{"kind":"fixed","output":"grep: landed.txt: No such file or directory\n(exit 2)"}}');
INSERT INTO events VALUES (33, 'run_bfd299fee0', 1798871774325, 'finished', '{"type":"finished","task":"failed","outcome":{"status":"failed","cause":"check","detail":"gave up after 1 iteration. Failed: grep -q whole failed.txt\n(exit 1)","report":"Wrote half of failed.txt.","changes":{"files":["failed.txt"],"alteredTests":[],"diff":"diff --git a/failed.txt b/failed.txt\nnew file mode 100644\nindex 0000000..68f2f23\n--- /dev/null\n+++ b/failed.txt\n@@ -0,0 +1 @@\n+half","keptBranch":"ultra/run_bfd299fee0/failed","notices":["Git ignores these files, so they are kept in /home/user/.local/share/opencode-ultra/kept/run_bfd299fee0/failed/files instead: failed.local."]}}}');
INSERT INTO events VALUES (34, 'run_bfd299fee0', 1798871774541, 'advancing', '{"type":"advancing","task":"landed","from":"54fc2a833eeef83d5541c6378da19051d5dd2518","to":"c99a303a79d5139bf58bac53ab67256537faad15"}');
INSERT INTO events VALUES (35, 'run_bfd299fee0', 1798871774572, 'batch', '{"type":"batch","batch":{"since":1798871774244,"tasks":["landed"],"checks":1,"rounds":[{"since":1798871774356,"until":1798871774537,"tasks":["landed"],"passed":true,"isBisection":false}],"sentBack":[],"conflicted":[],"landed":["landed"]}}');
INSERT INTO events VALUES (36, 'run_bfd299fee0', 1798871774573, 'checked', '{"type":"checked","task":"landed","result":{"name":"grep -q whole landed.txt (after the merge)","passed":true,"output":"","ms":22}}');
INSERT INTO events VALUES (37, 'run_bfd299fee0', 1798871774574, 'landed', '{"type":"landed","task":"landed","from":"54fc2a833eeef83d5541c6378da19051d5dd2518","to":"c99a303a79d5139bf58bac53ab67256537faad15"}');
INSERT INTO events VALUES (38, 'run_bfd299fee0', 1798871774636, 'finished', '{"type":"finished","task":"landed","outcome":{"status":"verified","evidence":{"kind":"fixed","output":"grep: landed.txt: No such file or directory\n(exit 2)"},"report":"Wrote landed.txt.","changes":{"files":["landed.txt","notes.txt"],"alteredTests":[],"diff":"diff --git a/landed.txt b/landed.txt\nnew file mode 100644\nindex 0000000..b7d5e2f\n--- /dev/null\n+++ b/landed.txt\n@@ -0,0 +1 @@\n+whole\ndiff --git a/notes.txt b/notes.txt\nindex b2f931a..b80f223 100644\n--- a/notes.txt\n+++ b/notes.txt\n@@ -1,5 +1,5 @@\n one\n two\n-three\n+THREE\n four\n five","landed":{"from":"54fc2a833eeef83d5541c6378da19051d5dd2518","to":"c99a303a79d5139bf58bac53ab67256537faad15"}}}}');
INSERT INTO events VALUES (39, 'run_bfd299fee0', 1798871774649, 'gated', '{"type":"gated","gate":{"breakages":[],"flaky":[],"bends":[]}}');
INSERT INTO events VALUES (40, 'run_bfd299fee0', 1798871774668, 'ended', '{"type":"ended"}');
INSERT INTO events VALUES (41, 'run_2da8525110', 1798871775008, 'created', '{"type":"created","plan":{"kind":"spawn","title":"shared","sessionID":"ses_d2ae32c6effex2VkcbbGO46k73","directory":"/home/user/project","depth":1,"tasks":[{"id":"shared","agent":"worker","prompt":"shared","needs":[],"checks":[{"kind":"command","command":"grep -q whole shared.txt"}],"maxIterations":3}],"start":"54fc2a833eeef83d5541c6378da19051d5dd2518","folder":"","budget":{"usd":25,"tokens":20000000}}}');
INSERT INTO events VALUES (42, 'run_2da8525110', 1798871775009, 'phase', '{"type":"phase","task":"shared","phase":"queued"}');
INSERT INTO events VALUES (43, 'run_2da8525110', 1798871775010, 'routed', '{"type":"routed","task":"shared","model":{"model":"a/one"},"reasons":["the session''s model"]}');
INSERT INTO events VALUES (44, 'run_2da8525110', 1798871775012, 'phase', '{"type":"phase","task":"shared","phase":"working"}');
INSERT INTO events VALUES (45, 'run_2da8525110', 1798871775063, 'baseline', '{"type":"baseline","task":"shared","tree":"80026bf40451a0dd4c1bbf9a701e5bb446cc2a9b"}');
INSERT INTO events VALUES (46, 'run_2da8525110', 1798871775153, 'started-red', '{"type":"started-red","task":"shared","result":{"name":"grep -q whole shared.txt","passed":false,"output":"grep: shared.txt: No such file or directory\n(exit 2)"}}');
INSERT INTO events VALUES (47, 'run_2da8525110', 1798871775175, 'session', '{"type":"session","task":"shared","sessionID":"ses_d2ae3083cffefF7EqvkTAvC0RW"}');
INSERT INTO events VALUES (48, 'run_2da8525110', 1798871775186, 'briefed', '{"type":"briefed","task":"shared","sessionID":"ses_d2ae3083cffefF7EqvkTAvC0RW"}');
INSERT INTO events VALUES (49, 'run_2da8525110', 1798871775286, 'wrote', '{"type":"wrote","task":"shared","files":["shared.txt"]}');
INSERT INTO events VALUES (50, 'run_2da8525110', 1798871775325, 'spent', '{"type":"spent","task":"shared","agent":"worker","model":"a/one","usage":{"tokens":110,"cost":0.00011}}');
INSERT INTO events VALUES (51, 'run_2da8525110', 1798871775535, 'spent', '{"type":"spent","task":"shared","agent":"worker","model":"a/one","usage":{"tokens":110,"cost":0.00011}}');
INSERT INTO events VALUES (52, 'run_2da8525110', 1798871775702, 'spent', '{"type":"spent","task":"shared","agent":"worker","model":"a/one","usage":{"tokens":110,"cost":0.00011}}');
INSERT INTO events VALUES (53, 'run_2da8525110', 1798871775729, 'answered', '{"type":"answered","task":"shared","report":"Wrote shared.txt."}');
INSERT INTO events VALUES (54, 'run_2da8525110', 1798871775788, 'phase', '{"type":"phase","task":"shared","phase":"checking"}');
INSERT INTO events VALUES (55, 'run_2da8525110', 1798871775817, 'checked', '{"type":"checked","task":"shared","result":{"name":"grep -q whole shared.txt","passed":true,"output":"","ms":29}}');
INSERT INTO events VALUES (56, 'run_2da8525110', 1798871775957, 'evidence', '{"type":"evidence","task":"shared","evidence":{"kind":"fixed","output":"grep: shared.txt: No such file or directory\n(exit 2)"}}');
INSERT INTO events VALUES (57, 'run_2da8525110', 1798871775978, 'finished', '{"type":"finished","task":"shared","outcome":{"status":"verified","evidence":{"kind":"fixed","output":"grep: shared.txt: No such file or directory\n(exit 2)"},"report":"Wrote shared.txt.","changes":{"files":["notes.txt","shared.txt"],"alteredTests":[],"diff":"diff --git a/notes.txt b/notes.txt\nindex b2f931a..5ccba2f 100644\n--- a/notes.txt\n+++ b/notes.txt\n@@ -1,4 +1,4 @@\n-one\n+ONE\n two\n three\n four\ndiff --git a/shared.txt b/shared.txt\nnew file mode 100644\nindex 0000000..b7d5e2f\n--- /dev/null\n+++ b/shared.txt\n@@ -0,0 +1 @@\n+whole","edits":[[{"path":"notes.txt","before":{"mode":"100644","hash":"b2f931a67315c95c5daab3aac6de62e534808476"},"after":{"mode":"100644","hash":"5ccba2f648a12e15e8d0195eccf66bd3a9fe9105"}},{"path":"shared.txt","after":{"mode":"100644","hash":"b7d5e2f26f9452a56b3a5ff6ce14355998ecc4f9"}}]]}}}');
INSERT INTO events VALUES (58, 'run_2da8525110', 1798871775998, 'gated', '{"type":"gated","gate":{"breakages":[],"flaky":[],"bends":[]}}');
INSERT INTO events VALUES (59, 'run_2da8525110', 1798871776011, 'ended', '{"type":"ended","orchestrator":{"tokens":220,"cost":0.00022}}');
