import { pathsOf, type Trees } from "../../git/trees.ts"
import { listIgnored } from "../environment/listing.ts"
import { keepBaselines } from "./baselines.ts"
import { outdatedBuilds } from "./builds.ts"
import { atCommit } from "./files.ts"
import { outdatedInstalls } from "./install.ts"

/**
 * Remembers which of the user's installs and builds a landing from one commit to another has left behind, so that
 * later workspaces make up for them. Gives the installs for the user to run, such as "npm install (in web)".
 */
export async function noteLanding(store: Trees, from: string, to: string): Promise<string[]> {
  const { checkout, objects } = store
  const paths = pathsOf(await store.differences(from, to))
  const change = { paths, before: atCommit(checkout, from, store), after: atCommit(checkout, to, store) }
  const built = await listIgnored(checkout, [""])
  const installs = await outdatedInstalls({ checkout, parts: [] }, change)
  await keepBaselines(checkout, "install", installs, { commit: from, objects })
  await keepBaselines(checkout, "build", await outdatedBuilds({ checkout, repository: checkout, built }, change), {
    commit: from,
    objects,
  })
  return installs.map(({ advice, folder }) => (folder ? `${advice} (in ${folder})` : advice))
}
