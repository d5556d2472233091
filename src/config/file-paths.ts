import { existsSync, realpathSync } from "node:fs"
import { homedir } from "node:os"
import { relative, resolve } from "node:path"
import { isInside } from "../base/paths.ts"
import { isSecretFile } from "../base/secrets.ts"

/** A config is shared between systems, so either slash separates folders. */
export function absolutePath(written: string, base: string): string {
  const path = written.replaceAll("\\", "/")
  return path.startsWith("~/") ? resolve(homedir(), path.slice(2)) : resolve(base, path)
}

/** Why a repository's config may not name this file, if it may not. */
export function whyOffLimits(path: string, checkout: string): string | undefined {
  const real = existsSync(path) ? realpathSync(path) : path
  if (!isInside(checkout, real)) return "a repository's config may name only files inside the repository"
  return isPrivateFile(relative(checkout, real))
    ? "a repository's config may not name files that may hold keys"
    : undefined
}

/** These lie in a checkout but are the user's own, and hold credentials. */
export function isPrivateFile(pathInCheckout: string): boolean {
  return /(?:^|[/\\])\.git(?:[/\\]|$)/i.test(pathInCheckout) || isSecretFile(pathInCheckout)
}
