// Yarn's Plug'n'Play map names each package by a relative path, and by default those climb out of the project to a
// cache in the home folder. Yarn also looks packages up by these paths, so each must stay the shortest one.
import { basename, dirname, resolve } from "node:path"
import { relativePath } from "./files.ts"
import { type Move, movePath } from "./moves.ts"

const LOCATION = /(?<="packageLocation": )".*"/g
/** A package with peers is named through a folder that does not exist: `<base>/<name>/<levels up from base>/<rest>`. */
const VIRTUAL = /^(.*)(\/__virtual__\/[^/]+\/)(\d+)\/(.*)$/

/** The map's content for its new place. Gives nothing for any other file. */
export function movedYarnMap(content: Buffer, file: Move, moves: Move[]): Buffer | undefined {
  const name = basename(file.from)
  if (content.length === 0 || (name !== ".pnp.cjs" && name !== ".pnp.data.json")) return undefined
  const project = { from: dirname(file.from), to: dirname(file.to) }
  const inJson = (text: string): string => JSON.stringify(movedLocation(JSON.parse(text), project, moves))
  // The script holds its JSON in a string between single quotes.
  const inScript = (text: string): string => inJson(text.replace(/\\(.)/g, "$1")).replace(/[\\']/g, "\\$&")
  return Buffer.from(content.toString().replace(LOCATION, name === ".pnp.cjs" ? inScript : inJson))
}

function movedLocation(location: string, { from, to }: Move, moves: Move[]): string {
  const moved = (base: string, path: string): string => {
    const target = resolve(from, base, path)
    return `${relativePath(resolve(to, base), movePath(moves, target) ?? target)}/`
  }
  const [, base, name, levels, rest] = VIRTUAL.exec(location) ?? []
  if (!base) return location.startsWith("../") ? moved(".", location).replace(/^(?!\.\.\/)/, "./") : location
  const steps = moved(base, "../".repeat(Number(levels)) + rest).split("/")
  const down = steps.filter((step) => step !== "..")
  return `${base}${name}${steps.length - down.length}/${down.join("/")}`
}
