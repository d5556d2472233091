import type { Findings } from "../findings.ts"

/** What a workspace holds of the checkout's installed and built files. */
export type Copy = {
  checkout: string
  directory: string
  findings?: Findings
  /** Paths are relative and use `/`, except an activated Python environment's. VIRTUAL_ENV names the copy of that. */
  parts: { path: string; kind: "packages" | "python" | "build" | "included" | "skill" }[]
}

export type Step = {
  command: string
  /** Relative to the workspace; "" is its top. */
  folder: string
  /** Stays the same for as long as running the command again would change nothing. */
  key: string
}

/** Gives a file's text in one version of the project, if it has that file. */
export type Files = (path: string) => Promise<string | undefined>

/** `before` is the version that an install or a build was made for, and `paths` may differ in `after`. */
export type Change = { paths: string[]; before: Files; after: Files }

/** A file that an install or a build writes, or the entries of a folder that match `pattern`. */
export type Marker = { path: string; pattern?: string }

/** An install or a build that a change has left behind. */
export type Outdated = { id: string; folder: string; markers: Marker[] }

/** `advice` is what the user would type. There is no `command` where it would write outside the workspace. */
export type Install = Outdated & { advice: string; command?: string }

export type Source = Pick<Copy, "checkout" | "parts">
