import { homedir } from "node:os"
import { isInside } from "../../base/paths.ts"
import { realPathOf } from "./files.ts"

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
export function holdsHome(checkout: string): boolean {
  const home = process.env.HOME ?? homedir()
  return isInside(checkout, realPathOf(home) ?? home)
}
