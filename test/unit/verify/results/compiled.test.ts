// Slow: it compiles Go and Rust.
import { describe, expect, test } from "bun:test"
import { writeFiles } from "../../../scratch.ts"
import { check, listed, manifest, messageOf, project, under, withVariables } from "./observing.ts"

describe.skipIf(!Bun.which("go"))("go test", () => {
  const goFile = (body: string) => `package p\nimport "testing"\n${body}\n`
  const green = {
    "go.mod": "module example.com/app\ngo 1.18\n",
    "a/a_test.go": goFile(`func TestSums(t *testing.T) { t.Run("足す", func(t *testing.T) { t.Parallel() }) }
func TestLater(t *testing.T) { t.Skip() }`),
  }
  const greenIn = (folder = "") => [
    `passed ${folder}a/a_test.go: TestSums`,
    `passed ${folder}a/a_test.go: TestSums/足す`,
    `skipped ${folder}a/a_test.go: TestLater`,
  ]

  test.each(["go test ./...", "go test -json ./..."])(
    "%s names tests, and a package that does not compile",
    async (command) => {
      const folder = project({
        ...green,
        "b/b_test.go": goFile('func TestRed(t *testing.T) { t.Fatal("wrong sum") }'),
        "c/c_test.go": goFile("func TestBad(t *testing.T) { missing() }"),
      })
      const result = await check(command, folder)
      expect(listed(result)).toEqual(["failed b/b_test.go: TestRed", "failed c/c_test.go: c/c_test.go", ...greenIn()])
      expect(messageOf(result, "TestRed")).toContain("wrong sum")
      expect(messageOf(result, "c_test.go")).toContain("missing")
    },
  )

  test("nothing is replayed from the cache, and the user's GOFLAGS stay", async () => {
    const folder = project({ ...green, "package.json": manifest("app", "go test ./...") })
    await check("go test -v ./...", folder, { observe: undefined })
    const again = await check("npm test", folder)
    expect([listed(again), again.output.includes("(cached)")]).toEqual([greenIn(), false])
    expect((await withVariables({ GOFLAGS: "-run=Nothing" }, () => check("npm test", folder))).tests).toEqual([])
  })

  test("output that names no test leaves them unknown", async () => {
    const result = await check(`"$(go env GOROOT)/bin/go" test ./...`, project({ ...green, "b/b.go": "package b" }))
    expect([result.passed, result.tests]).toEqual([true, undefined])
  })

  test("a monorepo's Makefile may have GOFLAGS of its own", async () => {
    const result = await check(
      "make test",
      project({
        ...under("one", green),
        ...under("two", { ...green, "go.mod": "module example.com/other\ngo 1.18\n" }),
        Makefile: `GOFLAGS = -ldflags "-s -w"\ntest:\n\tcd one && go test $(GOFLAGS) ./...\n\tcd two && go test ./...`,
      }),
    )
    expect(listed(result)).toEqual([...greenIn("one/"), ...greenIn("two/")].sort())
  })
})

describe.skipIf(!Bun.which("cargo"))("cargo test", () => {
  const crate = (name: string) => ({
    "Cargo.toml": `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`,
    "src/lib.rs": "#[cfg(test)] mod sums { #[test] fn adds() {} #[test] #[ignore] fn later() {} }",
  })

  test("names tests, tells none from unknown, and names a file that does not compile", async () => {
    const folder = project({
      ...crate("app"),
      "tests/red.rs": '#[test] fn breaks() { println!("noise"); panic!("wrong sum") }',
      "package.json": manifest("app", "cargo test"),
    })
    for (const command of ["npm test", "cargo test -- --nocapture --test-threads=1"]) {
      expect(listed(await check(command, folder))).toEqual([
        "failed tests/red.rs: red > breaks",
        "passed src/lib.rs: app > sums::adds",
        "skipped src/lib.rs: app > sums::later",
      ])
    }
    expect(messageOf(await check("cargo test", folder), "breaks")).toContain("wrong sum")
    expect((await check("cargo test nothing", folder)).tests).toEqual([])
    expect((await check("cargo test -q --lib", folder)).tests).toBeUndefined()

    writeFiles(folder, { "tests/red.rs": "#[test] fn breaks() { missing() }" })
    const broken = await check("cargo test", folder)
    expect(listed(broken)).toEqual(["failed tests/red.rs: tests/red.rs"])
    expect(messageOf(broken, "red.rs")).toContain("missing")
  })

  test("a workspace's crates are told apart through make, and a doc test's name has no line", async () => {
    const result = await check(
      "make test",
      project({
        "Cargo.toml": '[workspace]\nmembers = ["a", "b"]\nresolver = "2"',
        ...under("a", crate("a")),
        ...under("b", {
          ...crate("b"),
          "src/lib.rs": "/// ```\n/// b::f()\n/// ```\npub fn f() {}\n#[test] fn adds() {}",
        }),
        Makefile: "test:\n\tcargo test --workspace",
      }),
    )
    expect(listed(result)).toEqual([
      "passed a/src/lib.rs: a > sums::adds",
      "passed b/src/lib.rs: b > adds",
      "passed undefined: b (docs) > b/src/lib.rs - f",
      "skipped a/src/lib.rs: a > sums::later",
    ])
  })
})
