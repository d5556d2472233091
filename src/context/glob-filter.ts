/**
 * Globs as in ripgrep: `!` excludes, one without a slash matches at any depth, and a folder stands for all it holds.
 * A file passes by any of its `names`, which are its paths from the searched folder and from the session's.
 */
export function globFilter(globs: string[]): (names: string[]) => boolean {
  const compile = (glob: string): Bun.Glob[] => {
    const trimmed = glob.replace(/\/$/, "")
    const whole = trimmed.includes("/") ? trimmed.replace(/^\.?\//, "") : `**/${trimmed}`
    return [new Bun.Glob(whole), new Bun.Glob(`${whole}/**`)]
  }
  const included = globs.filter((glob) => glob && !glob.startsWith("!")).flatMap(compile)
  const excluded = globs.filter((glob) => glob.startsWith("!")).flatMap((glob) => compile(glob.slice(1)))
  return (names) => {
    const matches = (glob: Bun.Glob): boolean => names.some((name) => glob.match(name))
    return (included.length === 0 || included.some(matches)) && !excluded.some(matches)
  }
}
