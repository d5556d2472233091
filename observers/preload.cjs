// Node loads this into every process of an observed command. It listens to the runners from inside, since a reporter
// added by a flag would replace the user's own, or clash with it.
for (const part of ["./loaded.cjs", "./hooks.cjs", "./vitest.cjs", "./scripts.cjs"]) {
  try {
    require(part)
  } catch {
    // As on a Node that is too old: the command runs unobserved.
  }
}
