import { join } from "node:path"

export const root = join(import.meta.dir, "..")
export const toolchain = join(root, "toolchain", "node_modules")
