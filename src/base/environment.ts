/**
 * Unsets the variables that tie git to one repository, as a git hook inherits them. With them, `git reset --hard` in a
 * workspace would erase the user's edits. This is `git rev-parse --local-env-vars` without `GIT_CONFIG_COUNT`, which
 * names no repository and is how containers pass `safe.directory` and credentials.
 */
export const NO_REPOSITORY: Record<string, undefined> = Object.fromEntries(
  [
    "DIR COMMON_DIR WORK_TREE IMPLICIT_WORK_TREE INDEX_FILE PREFIX INTERNAL_SUPER_PREFIX CONFIG CONFIG_PARAMETERS",
    "OBJECT_DIRECTORY ALTERNATE_OBJECT_DIRECTORIES GRAFT_FILE SHALLOW_FILE NO_REPLACE_OBJECTS REPLACE_REF_BASE",
    // Not on git's list, but set for the hooks of a push.
    "NAMESPACE QUARANTINE_PATH",
  ].flatMap((names) => names.split(" ").map((name) => [`GIT_${name}`, undefined])),
)

/** The environment for a process that we start. */
export function environment(added: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  return { ...process.env, ...NO_REPOSITORY, ...added }
}
