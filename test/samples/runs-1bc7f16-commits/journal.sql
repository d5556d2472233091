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
INSERT INTO runs VALUES ('run_39e703c81e', '/home/user/project/.git', 1798871771630, NULL, '10513 1798871767979.121', 10513, 1798871778795);
INSERT INTO events VALUES (1, 'run_39e703c81e', 1798871771630, 'created', '{"type":"created","plan":{"kind":"spawn","title":"landed, moved, checked","sessionID":"ses_d2ae32041ffeutThF20N19vcsm","directory":"/home/user/project","depth":1,"tasks":[{"id":"landed","agent":"worker","prompt":"landed","needs":[],"checks":[{"kind":"command","command":"grep -q whole landed.txt"}],"maxIterations":3,"isolate":{}},{"id":"moved","agent":"worker","prompt":"moved","needs":[],"checks":[{"kind":"command","command":"grep -q whole moved.txt"}],"maxIterations":3,"isolate":{}},{"id":"checked","agent":"worker","prompt":"checked","needs":[],"checks":[{"kind":"command","command":"grep -q whole checked.txt"}],"maxIterations":3,"isolate":{}}],"landing":{"checkout":"/home/user/project","target":"refs/heads/main","land":"commits"},"start":"b3a8bbfd05339d9572df8f26b1319be1a5441c02","folder":"","budget":{"usd":25,"tokens":20000000}}}');
INSERT INTO events VALUES (2, 'run_39e703c81e', 1798871771632, 'phase', '{"type":"phase","task":"landed","phase":"queued"}');
INSERT INTO events VALUES (3, 'run_39e703c81e', 1798871771634, 'phase', '{"type":"phase","task":"moved","phase":"queued"}');
INSERT INTO events VALUES (4, 'run_39e703c81e', 1798871771634, 'phase', '{"type":"phase","task":"checked","phase":"queued"}');
INSERT INTO events VALUES (5, 'run_39e703c81e', 1798871771687, 'routed', '{"type":"routed","task":"landed","model":{"model":"a/one"},"reasons":["the session''s model"]}');
INSERT INTO events VALUES (6, 'run_39e703c81e', 1798871771688, 'routed', '{"type":"routed","task":"moved","model":{"model":"a/one"},"reasons":["the session''s model"]}');
INSERT INTO events VALUES (7, 'run_39e703c81e', 1798871771688, 'routed', '{"type":"routed","task":"checked","model":{"model":"a/one"},"reasons":["the session''s model"]}');
INSERT INTO events VALUES (8, 'run_39e703c81e', 1798871771690, 'phase', '{"type":"phase","task":"landed","phase":"working"}');
INSERT INTO events VALUES (9, 'run_39e703c81e', 1798871771691, 'phase', '{"type":"phase","task":"moved","phase":"working"}');
INSERT INTO events VALUES (10, 'run_39e703c81e', 1798871771691, 'phase', '{"type":"phase","task":"checked","phase":"working"}');
INSERT INTO events VALUES (11, 'run_39e703c81e', 1798871771712, 'workspace', '{"type":"workspace","task":"moved","workspace":{"keptFolder":"/home/user/.local/share/opencode-ultra/kept/run_39e703c81e/moved","checkout":"/home/user/project","target":"refs/heads/main","land":"commits","base":"b3a8bbfd05339d9572df8f26b1319be1a5441c02","branch":"ultra/run_39e703c81e/moved"}}');
INSERT INTO events VALUES (12, 'run_39e703c81e', 1798871771716, 'workspace', '{"type":"workspace","task":"landed","workspace":{"keptFolder":"/home/user/.local/share/opencode-ultra/kept/run_39e703c81e/landed","checkout":"/home/user/project","target":"refs/heads/main","land":"commits","base":"b3a8bbfd05339d9572df8f26b1319be1a5441c02","branch":"ultra/run_39e703c81e/landed"}}');
INSERT INTO events VALUES (13, 'run_39e703c81e', 1798871771722, 'workspace', '{"type":"workspace","task":"checked","workspace":{"keptFolder":"/home/user/.local/share/opencode-ultra/kept/run_39e703c81e/checked","checkout":"/home/user/project","target":"refs/heads/main","land":"commits","base":"b3a8bbfd05339d9572df8f26b1319be1a5441c02","branch":"ultra/run_39e703c81e/checked"}}');
INSERT INTO events VALUES (14, 'run_39e703c81e', 1798871771776, 'workspace', '{"type":"workspace","task":"moved","workspace":{"keptFolder":"/home/user/.local/share/opencode-ultra/kept/run_39e703c81e/moved","checkout":"/home/user/project","target":"refs/heads/main","land":"commits","base":"b3a8bbfd05339d9572df8f26b1319be1a5441c02","branch":"ultra/run_39e703c81e/moved","directory":"/home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1"}}');
INSERT INTO events VALUES (15, 'run_39e703c81e', 1798871771787, 'workspace', '{"type":"workspace","task":"landed","workspace":{"keptFolder":"/home/user/.local/share/opencode-ultra/kept/run_39e703c81e/landed","checkout":"/home/user/project","target":"refs/heads/main","land":"commits","base":"b3a8bbfd05339d9572df8f26b1319be1a5441c02","branch":"ultra/run_39e703c81e/landed","directory":"/home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2"}}');
INSERT INTO events VALUES (16, 'run_39e703c81e', 1798871771811, 'workspace', '{"type":"workspace","task":"checked","workspace":{"keptFolder":"/home/user/.local/share/opencode-ultra/kept/run_39e703c81e/checked","checkout":"/home/user/project","target":"refs/heads/main","land":"commits","base":"b3a8bbfd05339d9572df8f26b1319be1a5441c02","branch":"ultra/run_39e703c81e/checked","directory":"/home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3"}}');
INSERT INTO events VALUES (17, 'run_39e703c81e', 1798871772232, 'started-red', '{"type":"started-red","task":"checked","result":{"name":"grep -q whole checked.txt","passed":false,"output":"grep: checked.txt: No such file or directory\n(exit 2)"}}');
INSERT INTO events VALUES (18, 'run_39e703c81e', 1798871772233, 'started-red', '{"type":"started-red","task":"moved","result":{"name":"grep -q whole moved.txt","passed":false,"output":"grep: moved.txt: No such file or directory\n(exit 2)"}}');
INSERT INTO events VALUES (19, 'run_39e703c81e', 1798871772237, 'started-red', '{"type":"started-red","task":"landed","result":{"name":"grep -q whole landed.txt","passed":false,"output":"grep: landed.txt: No such file or directory\n(exit 2)"}}');
INSERT INTO events VALUES (20, 'run_39e703c81e', 1798871773193, 'session', '{"type":"session","task":"checked","sessionID":"ses_d2ae3138fffe5Jw8DkRWlcyJCE"}');
INSERT INTO events VALUES (21, 'run_39e703c81e', 1798871773737, 'session', '{"type":"session","task":"moved","sessionID":"ses_d2ae3132effeZwc7IhpjRnOA3t"}');
INSERT INTO events VALUES (22, 'run_39e703c81e', 1798871773818, 'session', '{"type":"session","task":"landed","sessionID":"ses_d2ae31330ffetZl3K92A7308xH"}');
INSERT INTO events VALUES (23, 'run_39e703c81e', 1798871774551, 'briefed', '{"type":"briefed","task":"landed","sessionID":"ses_d2ae31330ffetZl3K92A7308xH"}');
INSERT INTO events VALUES (24, 'run_39e703c81e', 1798871774710, 'spent', '{"type":"spent","task":"landed","agent":"worker","model":"a/one","usage":{"tokens":110,"cost":0.00011}}');
INSERT INTO events VALUES (25, 'run_39e703c81e', 1798871774933, 'spent', '{"type":"spent","task":"landed","agent":"worker","model":"a/one","usage":{"tokens":110,"cost":0.00011}}');
INSERT INTO events VALUES (26, 'run_39e703c81e', 1798871775014, 'spent', '{"type":"spent","task":"landed","agent":"worker","model":"a/one","usage":{"tokens":110,"cost":0.00010999999999999999}}');
INSERT INTO events VALUES (27, 'run_39e703c81e', 1798871775019, 'answered', '{"type":"answered","task":"landed","report":"Wrote landed.txt."}');
INSERT INTO events VALUES (28, 'run_39e703c81e', 1798871775175, 'phase', '{"type":"phase","task":"landed","phase":"checking"}');
INSERT INTO events VALUES (29, 'run_39e703c81e', 1798871775194, 'checked', '{"type":"checked","task":"landed","result":{"name":"grep -q whole landed.txt","passed":true,"output":"","ms":18}}');
INSERT INTO events VALUES (30, 'run_39e703c81e', 1798871775216, 'candidate', '{"type":"candidate","task":"landed","candidate":{"base":"b3a8bbfd05339d9572df8f26b1319be1a5441c02","commit":"c76939f84afe406520f7a88ec9f15cb6878b4476"}}');
INSERT INTO events VALUES (31, 'run_39e703c81e', 1798871775217, 'phase', '{"type":"phase","task":"landed","phase":"landing"}');
INSERT INTO events VALUES (32, 'run_39e703c81e', 1798871775275, 'evidence', '{"type":"evidence","task":"landed","evidence":{"kind":"fixed","output":"grep: landed.txt: No such file or directory\n(exit 2)"}}');
INSERT INTO events VALUES (33, 'run_39e703c81e', 1798871775421, 'advancing', '{"type":"advancing","task":"landed","from":"b3a8bbfd05339d9572df8f26b1319be1a5441c02","to":"8b35eb5f843f3a2ca80c8f65de752f1b8e5522cc"}');
INSERT INTO events VALUES (34, 'run_39e703c81e', 1798871775443, 'batch', '{"type":"batch","batch":{"since":1798871775219,"tasks":["landed"],"checks":1,"rounds":[{"since":1798871775306,"until":1798871775418,"tasks":["landed"],"passed":true,"isBisection":false}],"sentBack":[],"conflicted":[],"landed":["landed"]}}');
INSERT INTO events VALUES (35, 'run_39e703c81e', 1798871775446, 'checked', '{"type":"checked","task":"landed","result":{"name":"grep -q whole landed.txt (after the merge)","passed":true,"output":"","ms":17}}');
INSERT INTO events VALUES (36, 'run_39e703c81e', 1798871775446, 'landed', '{"type":"landed","task":"landed","from":"b3a8bbfd05339d9572df8f26b1319be1a5441c02","to":"8b35eb5f843f3a2ca80c8f65de752f1b8e5522cc"}');
INSERT INTO events VALUES (37, 'run_39e703c81e', 1798871775537, 'finished', '{"type":"finished","task":"landed","outcome":{"status":"verified","evidence":{"kind":"fixed","output":"grep: landed.txt: No such file or directory\n(exit 2)"},"report":"Wrote landed.txt.","changes":{"files":["landed.txt","notes.txt"],"alteredTests":[],"diff":"diff --git a/landed.txt b/landed.txt\nnew file mode 100644\nindex 0000000..b7d5e2f\n--- /dev/null\n+++ b/landed.txt\n@@ -0,0 +1 @@\n+whole\ndiff --git a/notes.txt b/notes.txt\nindex b2f931a..b80f223 100644\n--- a/notes.txt\n+++ b/notes.txt\n@@ -1,5 +1,5 @@\n one\n two\n-three\n+THREE\n four\n five","landed":{"from":"b3a8bbfd05339d9572df8f26b1319be1a5441c02","to":"8b35eb5f843f3a2ca80c8f65de752f1b8e5522cc"}}}}');
INSERT INTO events VALUES (38, 'run_39e703c81e', 1798871775650, 'briefed', '{"type":"briefed","task":"moved","sessionID":"ses_d2ae3132effeZwc7IhpjRnOA3t"}');
INSERT INTO events VALUES (39, 'run_39e703c81e', 1798871775779, 'spent', '{"type":"spent","task":"moved","agent":"worker","model":"a/one","usage":{"tokens":110,"cost":0.00011}}');
INSERT INTO events VALUES (40, 'run_39e703c81e', 1798871775855, 'spent', '{"type":"spent","task":"moved","agent":"worker","model":"a/one","usage":{"tokens":110,"cost":0.00011}}');
INSERT INTO events VALUES (41, 'run_39e703c81e', 1798871775857, 'answered', '{"type":"answered","task":"moved","report":"Wrote moved.txt."}');
INSERT INTO events VALUES (42, 'run_39e703c81e', 1798871775989, 'phase', '{"type":"phase","task":"moved","phase":"checking"}');
INSERT INTO events VALUES (43, 'run_39e703c81e', 1798871776004, 'checked', '{"type":"checked","task":"moved","result":{"name":"grep -q whole moved.txt","passed":true,"output":"","ms":15}}');
INSERT INTO events VALUES (44, 'run_39e703c81e', 1798871776024, 'candidate', '{"type":"candidate","task":"moved","candidate":{"base":"b3a8bbfd05339d9572df8f26b1319be1a5441c02","commit":"9bb38ce3a118afe73c552f42dd2028377c315eb7"}}');
INSERT INTO events VALUES (45, 'run_39e703c81e', 1798871776025, 'phase', '{"type":"phase","task":"moved","phase":"landing"}');
INSERT INTO events VALUES (46, 'run_39e703c81e', 1798871776063, 'evidence', '{"type":"evidence","task":"moved","evidence":{"kind":"fixed","output":"grep: moved.txt: No such file or directory\n(exit 2)"}}');
INSERT INTO events VALUES (47, 'run_39e703c81e', 1798871776246, 'advancing', '{"type":"advancing","task":"moved","from":"8b35eb5f843f3a2ca80c8f65de752f1b8e5522cc","to":"2730a15e09fed4ab48ce71cdebab598f2657d468"}');
INSERT INTO events VALUES (48, 'run_39e703c81e', 1798871776290, 'briefed', '{"type":"briefed","task":"checked","sessionID":"ses_d2ae3138fffe5Jw8DkRWlcyJCE"}');
INSERT INTO events VALUES (49, 'run_39e703c81e', 1798871776385, 'spent', '{"type":"spent","task":"checked","agent":"worker","model":"a/one","usage":{"tokens":110,"cost":0.00011}}');
INSERT INTO events VALUES (50, 'run_39e703c81e', 1798871776443, 'spent', '{"type":"spent","task":"checked","agent":"worker","model":"a/one","usage":{"tokens":110,"cost":0.00011}}');
INSERT INTO events VALUES (51, 'run_39e703c81e', 1798871776447, 'answered', '{"type":"answered","task":"checked","report":"Wrote checked.txt."}');
INSERT INTO events VALUES (52, 'run_39e703c81e', 1798871776582, 'phase', '{"type":"phase","task":"checked","phase":"checking"}');
INSERT INTO events VALUES (53, 'run_39e703c81e', 1798871776621, 'checked', '{"type":"checked","task":"checked","result":{"name":"grep -q whole checked.txt","passed":true,"output":"","ms":38}}');
INSERT INTO events VALUES (54, 'run_39e703c81e', 1798871776638, 'candidate', '{"type":"candidate","task":"checked","candidate":{"base":"b3a8bbfd05339d9572df8f26b1319be1a5441c02","commit":"b1c44b0c8119d01069745c9c26d97294cf40cd1e"}}');
INSERT INTO events VALUES (55, 'run_39e703c81e', 1798871776639, 'phase', '{"type":"phase","task":"checked","phase":"landing"}');
INSERT INTO events VALUES (56, 'run_39e703c81e', 1798871776659, 'evidence', '{"type":"evidence","task":"checked","evidence":{"kind":"fixed","output":"grep: checked.txt: No such file or directory\n(exit 2)"}}');
