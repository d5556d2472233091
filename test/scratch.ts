// Preloaded into every test run, so that no test can reach the developer's own journal or config.
import { afterAll } from "bun:test"
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"

const base = realpathSync(mkdtempSync(join(tmpdir(), "ultra-test-")))
process.env.XDG_DATA_HOME = join(base, "data")
process.env.XDG_CONFIG_HOME = join(base, "config")
process.env.npm_config_update_notifier = "false"
delete process.env.OPENCODE_CONFIG_DIR
afterAll(() => rmSync(base, { recursive: true, force: true, maxRetries: 3 }))

/** A folder that goes when the test run ends. Its name has a space and Japanese, as users' folders do. */
export function scratchFolder(files: Record<string, string> = {}): string {
  const folder = mkdtempSync(join(base, "作業 "))
  writeFiles(folder, files)
  return folder
}

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), content)
  }
}

/** A repository with these files committed on main. */
export function scratchRepository(files: Record<string, string>) {
  const folder = scratchFolder(files)
  const git = (...args: string[]) => {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    const { success, stdout, stderr } = Bun.spawnSync(["git", ...identity, ...args], { cwd: folder })
    if (!success) throw new Error(`git ${args.join(" ")}: ${stderr}`)
    return stdout.toString().trimEnd()
  }
  git("init", "--initial-branch=main")
  git("add", "--all")
  git("commit", "--allow-empty", "--message=Start")
  return { folder, git }
}
