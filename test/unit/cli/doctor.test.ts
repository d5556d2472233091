import { expect, test } from "bun:test"
import { chmodSync, readFileSync } from "node:fs"
import { packagePath } from "../../../src/base/paths.ts"
import { useHome } from "../config/home.ts"

const home = useHome()

test.each([
  ["1.19.5", ["--version", "agent", "models", "run"]],
  ["2.2.5", ["--version", "run", "serve"]],
])("doctor tries a turn while it asks OpenCode %s, which it starts no more than it must", async (version, starts) => {
  const [log, tried] = [home.path("starts"), home.path("tried")]
  // A question gets no answer until the trial turn has begun.
  const script = `#!/bin/sh
    echo "$1" >> '${log}'
    case "$1" in
      --version) echo ${version} ;;
      run) : > '${tried}' ;;
      *) until [ -e '${tried}' ]; do /bin/sleep 0.05; done; exit 1 ;;
    esac`
  chmodSync(home.write("bin/opencode", script), 0o755)
  const { stdout } = Bun.spawn([process.execPath, packagePath("src/cli/main.ts"), "doctor", "--json"], {
    cwd: home.path("project"),
    env: { PATH: home.path("bin"), HOME: home.path("home"), XDG_CONFIG_HOME: home.path("config") },
  })
  const { findings } = await new Response(stdout).json()
  expect(readFileSync(log, "utf8").trim().split("\n").sort()).toEqual(starts)
  const failed = findings.filter(({ text }: any) => /^"opencode \w+" failed/.test(text))
  expect(failed.map(({ check }: any) => check)).toEqual(["loading", "models"])
})
