/**
 * `name` has the test's suites in it, and `file` is relative to the top of the checkout or workspace. Both are the same
 * in every folder and run. A file that fails to load or compile is a failed test whose name is that file.
 */
export type TestResult = { name: string; file?: string; outcome: "passed" | "failed" | "skipped"; message?: string }

/**
 * `tests` is missing when no runner reported, and empty when one ran nothing. `loaded` is the project's own files that
 * passing tests loaded, and is missing when that is unknown. With `hidesFailures`, it passed though tests failed.
 * With `canSkip`, its runner can be told to leave test files out.
 */
export type Observed = { tests?: TestResult[]; loaded?: string[]; hidesFailures?: true; canSkip?: true }

/** A test as its runner gave it: its paths are absolute, and it has no name if it stands for a whole file. */
export type Reported = Omit<TestResult, "name"> & { name?: string }
