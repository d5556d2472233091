// Globs over paths with `/`. A folder stands for all it holds, and a pattern such as `*.md` applies at any depth.

const WILD = /[*?[]/

/** For globs that were written for a `folder` below the one that the paths start from. They may open with `../`. */
export function matchesAny(globs: string[], folder = ""): (path: string) => boolean {
  const matchers = globs.map((glob) => {
    const { base, stem } = placed(glob, folder)
    const prefix = base.map((name) => `${name}/`).join("")
    const patterns = [new Bun.Glob(stem), new Bun.Glob(`${stem}/**`)]
    // A name such as `app/[id]/page.tsx` is not meant as a pattern.
    const matches = (path: string): boolean =>
      `${path}/`.startsWith(`${stem}/`) || patterns.some((pattern) => pattern.match(path))
    return (path: string): boolean => path.startsWith(prefix) && matches(path.slice(prefix.length))
  })
  return (path) => matchers.some((matches) => matches(path))
}

/** A list of globs, made ready for many comparisons. */
export type Scope = string[][]

export function scopeOf(globs: string[], folder = ""): Scope {
  return globs
    .flatMap((glob) => (glob.includes("{") ? Bun.$.braces(glob) : [glob]))
    .map((glob) => placed(glob, folder))
    .map(({ base, stem }) => [...base, ...(/[^/]\.\w+$/.test(stem) ? stem : `${stem}/**`).split("/")])
}

/** Whether some path could be in both. In doubt, it says yes. */
export function overlap(one: Scope, other: Scope): boolean {
  return one.some((a) => other.some((b) => pathsMeet(a, b) || isBelow(a, b) || isBelow(b, a)))
}

/** The folder that a glob starts from is kept apart from it, since a folder's name is no pattern. */
function placed(glob: string, folder: string): { base: string[]; stem: string } {
  const [names, stem] = [folder.split("/").filter(Boolean), anchored(glob).split("/")]
  while (stem[0] === ".." && names.pop()) stem.shift()
  return { base: names, stem: stem.join("/") || "**" }
}

function anchored(glob: string): string {
  const plain = glob.replace(/^\.?\//, "").replace(/\/$/, "")
  if (plain === "." || plain === "") return "**"
  return !glob.includes("/") && plain.includes("*") ? `**/${plain}` : plain
}

/** What looks like a file's name, as `app.web` does, may be a folder's. */
function isBelow(path: string[], folder: string[]): boolean {
  return folder.every((name, index) => name === path[index])
}

function pathsMeet(a: string[], b: string[]): boolean {
  const [first, second] = [a[0], b[0]]
  if (first === "**") return pathsMeet(a.slice(1), b) || (second !== undefined && pathsMeet(a, b.slice(1)))
  if (second === "**") return pathsMeet(b, a)
  if (first === undefined || second === undefined) return first === second
  return namesMeet(first, second) && pathsMeet(a.slice(1), b.slice(1))
}

function namesMeet(a: string, b: string): boolean {
  if (a === b) return true
  if (!WILD.test(a)) return WILD.test(b) && new Bun.Glob(b).match(a)
  if (!WILD.test(b)) return namesMeet(b, a)
  const [startA = "", startB = ""] = [a, b].map((name) => name.replace(/[*?[].*/, ""))
  const [endA = "", endB = ""] = [a, b].map((name) => name.replace(/.*[*?\]]/, ""))
  return (startA.startsWith(startB) || startB.startsWith(startA)) && (endA.endsWith(endB) || endB.endsWith(endA))
}

/** Matches a whole name. `*` stands for anything. */
export function anyOf(...lines: string[]): RegExp {
  const patterns = lines.flatMap((line) => line.split(" "))
  return new RegExp(`^(?:${patterns.join("|").replaceAll(".", "\\.").replaceAll("*", ".*")})$`, "i")
}
