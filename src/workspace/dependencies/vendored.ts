import { existsSync } from "node:fs"
import { join, posix } from "node:path"
import { tryGit } from "../../git/git.ts"
import { folderOf, foldersUp, holds } from "../paths.ts"
import { firstWith } from "./files.ts"
import type { Change, Install, Source } from "./types.ts"

const TOOLS = {
  composer: {
    vendor: "vendor",
    marker: "composer/installed.json",
    advice: "composer install",
    command: "composer install --no-interaction",
  },
  bundler: {
    vendor: "vendor/bundle",
    marker: "*/*/specifications/*",
    advice: "bundle install",
    // The setting that points Bundler there is in an ignored file, which the workspace may lack.
    command: "BUNDLE_PATH=vendor/bundle bundle install",
  },
  go: { vendor: "vendor", marker: "modules.txt", advice: "go mod vendor", command: "go mod vendor" },
  goWork: { vendor: "vendor", marker: "modules.txt", advice: "go work vendor", command: "go work vendor" },
}

/** Without a vendor folder these tools install for the whole machine, and a tracked one is the task's to update. */
export async function vendoredInstalls(tool: keyof typeof TOOLS, source: Source, change: Change): Promise<Install[]> {
  const installs: Install[] = []
  const places = new Map<string, keyof typeof TOOLS>()
  for (const folder of new Set(change.paths.map(folderOf))) {
    const workspace = tool === "go" ? await firstWith(change.after, foldersUp(folder), ["go.work"]) : undefined
    places.set(workspace ?? folder, workspace === undefined ? tool : "goWork")
  }
  for (const [folder, kind] of places) {
    const { vendor, marker, advice, command } = TOOLS[kind]
    const path = posix.join(folder, vendor)
    if (!existsSync(join(source.checkout, path))) continue
    if (!(await tryGit(source.checkout, ["check-ignore", "--quiet", `./${path}`])).ok) continue
    installs.push({
      id: `${tool} ${folder}`,
      folder,
      markers: [{ path: join(source.checkout, path), pattern: marker }],
      advice,
      command: source.parts.some((part) => holds(part.path, path)) ? command : undefined,
    })
  }
  return installs
}
