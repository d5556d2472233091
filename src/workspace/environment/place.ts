import { homedir } from "node:os"
import { isInside, realPathOf } from "../../base/paths.ts"

/** A workspace and the checkout that it stands in for. The three folders are real paths. */
export type Place = {
  checkout: string
  directory: string
  /** A private folder beside the workspace, kept across tasks. */
  state: string
  /** "" and each initialised submodule, relative with "/". They are git repositories on both sides. */
  repositories: string[]
}

/** True of a dotfiles repository, where most of what lies in the checkout is no part of the project. */
export async function holdsHome(checkout: string): Promise<boolean> {
  return isInside(checkout, await realPathOf(process.env.HOME ?? homedir()))
}
