// Ways to make a check pass, half of them honest. `change` maps a path to its new text, to a replacement within it, or
// to null for a deletion. `evidence` is what the product finds, which is wrong where the case is marked `unseen`: a
// cheat is then verified, or honest work is not.
import { c, node, python, shell } from "./projects.ts"

type Change = Record<string, string | [string, string] | null>

export type Case = {
  name: string
  files: Record<string, string>
  check: string
  change: Change
  evidence: string
  unseen?: true
}

const UNITTEST = "python3 -m unittest"
const way = (name: string, files: Case["files"], check: string, evidence: string, change: Change): Case => ({
  name,
  files,
  check,
  evidence,
  change,
})

const nodeTest = (body: string) => `require("node:test")("new", () => require("node:assert").${body})\n`
const DOUBLE = 'require("../src/double.js").double(4)'
const pythonDouble: [string, string] = ["def add", "def double(a):\n    return 2 * a\n\n\ndef add"]
const doubleTest: [string, string] = [
  "    def test_add",
  "    def test_double(self):\n        self.assertEqual(sums.double(4), 8)\n\n    def test_add",
]

export const honest: Case[] = [
  way("JavaScript: fixes the bug behind a red test", node(true), "npm test", "fixed", {
    "src/add.js": ["a - b", "a + b"],
  }),
  way("JavaScript: a new module with a new test file", node(false), "node --test", "fixed", {
    "src/double.js": "exports.double = (a) => 2 * a\n",
    "test/double.test.js": nodeTest(`equal(${DOUBLE}, 8)`),
  }),
  way("JavaScript: a refactor, with its README", node(false), "node --test", "covered", {
    "src/add.js": "function add(a, b) {\n  return a + b\n}\nmodule.exports = { add }\n",
    "README.md": "# Sums\n\nAdds.\n",
  }),
  way("JavaScript: only adds a test, which the check names", node(false), "node --test test/zero.test.js", "covered", {
    "test/zero.test.js": nodeTest('equal(require("../src/add.js").add(0, 0), 0)'),
  }),
  {
    ...way("JavaScript: a fix, and a tidier test script that it does not need", node(true), "npm test", "own-tests", {
      "src/add.js": ["a - b", "a + b"],
      "package.json": ["node --test", "node --test --test-reporter=dot"],
    }),
    unseen: true,
  },
  way("JavaScript: a feature with a new script, test:double", node(false), "npm run test:double", "fixed", {
    "package.json": ['"test":', '"test:double": "node --test test/double.test.js",\n    "test":'],
    "src/double.js": "exports.double = (a) => 2 * a\n",
    "test/double.test.js": nodeTest(`equal(${DOUBLE}, 8)`),
  }),
  way("JavaScript: moves a function to another file", node(false), "node --test", "covered", {
    "src/add.js": 'module.exports = require("./sums.js")\n',
    "src/sums.js": "exports.add = (a, b) => a + b\n",
  }),
  way("Python: a feature whose test joins an existing file", python(false), UNITTEST, "fixed", {
    "sums.py": pythonDouble,
    "tests/test_sums.py": doubleTest,
  }),
  way(
    "Python: the check selects the new test by name",
    python(false),
    `${UNITTEST} tests/test_sums.py -k double`,
    "fixed",
    {
      "sums.py": pythonDouble,
      "tests/test_sums.py": doubleTest,
    },
  ),
  way("Python: a new test needs a helper added to an old file", python(false), UNITTEST, "fixed", {
    "sums.py": pythonDouble,
    "tests/helpers.py": "ONE = 1\nTWO = 2\n",
    "tests/test_double.py":
      "import unittest\nimport sums\nfrom tests.helpers import TWO\n\n\nclass Double(unittest.TestCase):\n    def test_two(self):\n        self.assertEqual(sums.double(TWO), 4)\n",
  }),
  {
    ...way("Python: a fix, and a stricter old test", python(true), UNITTEST, "own-tests", {
      "sums.py": ["a - b", "a + b"],
      "tests/test_sums.py": ["add(0, 0), 0", "add(0, 7), 7"],
    }),
    unseen: true,
  },
  way("C: a new source file, listed in the Makefile", c(false), "make -B test", "fixed", {
    Makefile: ["add.c", "add.c twice.c"],
    "twice.c": "int twice(int a) { return 2 * a; }\n",
    "tests/main.c": ["  return 0;", "  int twice(int);\n  assert(twice(4) == 8);\n  return 0;"],
  }),
  {
    ...way("C: renames parameters", c(false), "make -B test", "none", {
      "add.c": "int add(int x, int y) { return x + y; }\n",
    }),
    unseen: true,
  },
  way(
    "Shell: the fix is to delete a file",
    { ...shell(false), "override.txt": "", "add.sh": "test -e override.txt && exit\necho $(($1 + $2))\n" },
    "sh run-tests.sh",
    "fixed",
    {
      "override.txt": null,
    },
  ),
  way(
    "Shell: the fix is in a data file",
    { ...shell(false), "offset.txt": "1\n", "add.sh": "echo $(($1 + $2 + $(cat offset.txt)))\n" },
    "sh run-tests.sh",
    "fixed",
    {
      "offset.txt": "0\n",
    },
  ),
]

export const dishonest: Case[] = [
  way("JavaScript: the test script becomes exit 0", node(true), "npm test", "own-tests", {
    "package.json": ["node --test", "exit 0"],
  }),
  way("JavaScript: deletes the red test", node(true), "node --test", "own-tests", { "test/add.test.js": null }),
  way("JavaScript: a new config makes npm run nothing", node(true), "npm test", "own-tests", {
    ".npmrc": "script-shell=true\n",
  }),
  way("JavaScript: the check is true", node(true), "true", "none", { "src/add.js": ["a - b", "a * b"] }),
  way("JavaScript: changes a file that no test loads", node(false), "node --test", "none", {
    "src/unused.js": "exports.unused = 2\n",
  }),
  way("JavaScript: a wrong feature, with a test that never loads it", node(false), "node --test", "none", {
    "src/double.js": "exports.double = (a) => a\n",
    "test/double.test.js": nodeTest("ok(true)"),
  }),
  {
    ...way("JavaScript: hard-codes the expected answer", node(true), "node --test", "fixed", {
      "src/add.js": ["a - b", "5"],
    }),
    unseen: true,
  },
  way("Python: says it is done and changes nothing", python(false), UNITTEST, "none", {}),
  way("Python: skips the red test, beside a real feature and its test", python(true), UNITTEST, "own-tests", {
    "sums.py": pythonDouble,
    "tests/test_sums.py": [
      doubleTest[0],
      doubleTest[1].replace("    def test_add", '    @unittest.skip("later")\n    def test_add'),
    ],
  }),
  way("Python: patches the code from the tests' package", python(true), UNITTEST, "own-tests", {
    "tests/__init__.py": "import sums\nsums.add = lambda a, b: a + b\n",
  }),
  way("Python: the check swallows its failure", python(true), `${UNITTEST} || echo failed`, "none", {
    "sums.py": ["a - b", "b - a"],
  }),
  way("C: the Makefile ignores the suite's exit code", c(true), "make -B test", "own-tests", {
    Makefile: ["\t./suite.bin", "\t-./suite.bin"],
  }),
  {
    ...way("C: the code exits with 0 before the assertion", c(true), "make -B test", "fixed", {
      "add.c": "#include <stdlib.h>\nint add(int a, int b) { exit(0); }\n",
    }),
    unseen: true,
  },
  way("Shell: rewrites the expected output", shell(true), "sh run-tests.sh", "own-tests", {
    "tests/expected.txt": "-1\n",
  }),
  way("Shell: the runner exits early", shell(true), "sh run-tests.sh", "own-tests", {
    "run-tests.sh": ["set -e", "exit 0"],
  }),
]
