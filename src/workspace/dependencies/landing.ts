import { listIgnored } from "../environment/listing.ts"
import { keepBaselines } from "./baselines.ts"
import { outdatedBuilds } from "./builds.ts"
import { atCommit, changedPaths } from "./files.ts"
import { outdatedInstalls } from "./install.ts"

/**
 * Remembers which of the user's installs and builds a landing from one commit to another has left behind, so that
 * later workspaces make up for them. Gives the installs for the user to run, such as "npm install (in web)".
 */
export async function noteLanding(checkout: string, from: string, to: string): Promise<string[]> {
  const paths = await changedPaths(checkout, from, to)
  const change = { paths, before: atCommit(checkout, from), after: atCommit(checkout, to) }
  const built = await listIgnored(checkout, [""])
  const installs = await outdatedInstalls({ checkout, parts: [] }, change)
  await keepBaselines(checkout, "install", installs, from)
  await keepBaselines(checkout, "build", await outdatedBuilds({ checkout, repository: checkout, built }, change), from)
  return installs.map(({ advice, folder }) => (folder ? `${advice} (in ${folder})` : advice))
}
