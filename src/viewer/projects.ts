import { basename, dirname, sep } from "node:path"

export type ProjectName = { name: string; path: string }

/** By repository. A project goes by its folder's name, with as many folders above as tell it from the others. */
export function projectNames(repositories: string[]): Map<string, ProjectName> {
  const pathOf = (repository: string): string => (basename(repository) === ".git" ? dirname(repository) : repository)
  const paths = [...new Set(repositories.map(pathOf))]
  const ending = (path: string, folders: number): string => path.split(sep).slice(-folders).join(sep)
  const nameOf = (path: string, folders = 1): string => {
    const name = ending(path, folders)
    return paths.some((other) => other !== path && ending(other, folders) === name) ? nameOf(path, folders + 1) : name
  }
  const names = new Map(paths.map((path) => [path, { name: nameOf(path) || path, path }]))
  return new Map(repositories.map((repository) => [repository, names.get(pathOf(repository)) as ProjectName]))
}
