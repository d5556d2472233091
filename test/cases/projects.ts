// Small projects whose `add` is right or, when `broken`, subtracts.
const operator = (broken: boolean) => (broken ? "-" : "+")

export const node = (broken: boolean) => ({
  "package.json": `{\n  "name": "sums",\n  "scripts": {\n    "test": "node --test"\n  }\n}\n`,
  "README.md": "# Sums\n",
  "src/add.js": `exports.add = (a, b) => a ${operator(broken)} b\n`,
  "src/unused.js": "exports.unused = 1\n",
  "test/add.test.js": `const assert = require("node:assert")
const test = require("node:test")
const { add } = require("../src/add.js")

test("adds", () => {
  assert.equal(add(2, 3), 5)
})
`,
})

export const python = (broken: boolean) => ({
  "sums.py": `def add(a, b):\n    return a ${operator(broken)} b\n`,
  "tests/__init__.py": "",
  "tests/helpers.py": "ONE = 1\n",
  "tests/test_sums.py": `import unittest
import sums


class Sums(unittest.TestCase):
    def test_zero(self):
        self.assertEqual(sums.add(0, 0), 0)

    def test_add(self):
        self.assertEqual(sums.add(2, 3), 5)
`,
})

export const c = (broken: boolean) => ({
  ".gitignore": "*.bin\n",
  Makefile: "SOURCES = add.c\n\ntest: suite.bin\n\t./suite.bin\n\nsuite.bin: $(SOURCES) tests/main.c\n\tcc -o $@ $^\n",
  "add.c": `int add(int a, int b) { return a ${operator(broken)} b; }\n`,
  "tests/main.c":
    "#include <assert.h>\nint add(int, int);\n\nint main(void) {\n  assert(add(2, 3) == 5);\n  return 0;\n}\n",
})

export const shell = (broken: boolean) => ({
  "add.sh": `echo $(($1 ${operator(broken)} $2))\n`,
  "tests/expected.txt": "5\n",
  "run-tests.sh": "set -e\nsh add.sh 2 3 | diff - tests/expected.txt\n",
})
