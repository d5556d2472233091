// What a file or folder is, as far as its name tells.
import { existsSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { anyOf } from "../../base/globs.ts"
import { isSecretFile, SECRET_WORDS } from "../../base/secrets.ts"

export const DEPENDENCIES = anyOf(
  "node_modules .yarn .pnp .pnp.* bower_components jspm_packages vendor deps _deps Pods Carthage",
  "__pypackages__ .eggs .dart_tool lua_modules elm-stuff vcpkg_installed",
)

/** OpenCode gives these to a model that works in their folder. */
export const INSTRUCTIONS = ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"]

export const PYTHON_MARKERS = ["pyvenv.cfg", "conda-meta"]

/** Holds only output, even where git tracks a placeholder in it. */
export const OUTPUT = anyOf("dist dist-* out esm cjs generated __generated__ *.egg-info *.dist-info")

export const BUILD = anyOf("build _build .build build-* cmake-build-* lib target obj gen .nuxt .svelte-kit")

/** Code in these was put there by a build. In an ignored `lib/` it may as well be a source. */
export const COMPILED = anyOf(
  "dist dist-* out esm cjs build _build .build build-* target obj .nuxt .svelte-kit .output",
)

const MAVEN_OUTPUT = anyOf("maven-* classes test-classes surefire-reports")
const GRADLE_OUTPUT = anyOf("tmp classes resources kotlin test-results reports")

/** A build puts its output beside one of these. */
export const MANIFEST = anyOf(
  "package.json tsconfig.json deno.json pyproject.toml setup.py Cargo.toml go.mod mix.exs pubspec.yaml Package.swift",
  "pom.xml build.gradle* build.sbt *.csproj *.fsproj CMakeLists.txt Makefile meson.build conf.py",
)

export const CODE = anyOf(
  "*.js *.mjs *.cjs *.jsx *.ts *.mts *.cts *.tsx *.vue *.svelte *.css *.js.map *.ts.map *.py *.pyi *.rb *.php *.lua",
  "*.c *.h *.cc *.cpp *.hpp *.cxx *.inc *.go *.rs *.java *.kt *.scala *.cs *.swift *.dart *.ex *.erl *.zig",
  "*.so *.so.* *.dylib *.dll *.pyd *.node *.wasm *.a *.o *.class *.jar *.beam *.mo",
)

/** Says which tools and versions a build uses. */
export const BUILD_SETTINGS = anyOf(
  ".python-version .node-version .ruby-version .nvmrc .tool-versions Makefile",
  "package-lock.json pnpm-lock.yaml yarn.lock bun.lock Cargo.lock Gemfile.lock composer.lock poetry.lock uv.lock",
)

export const CACHE = anyOf(
  "__pycache__ .cache .*_cache .*-cache .eslintcache .stylelintcache .hypothesis .tox .nox .nyc_output .turbo .nx",
  ".next .vite .gradle .pnpm-store .npm .coverage .coverage.* *.tsbuildinfo *.pyc *.pyo *.log *.log.[0-9]*",
  ".DS_Store Thumbs.db *.swp",
)

/** Apart from caches, because source folders have these names too. */
export const COVERAGE = anyOf("coverage htmlcov coverage.xml coverage.out lcov.info")

export const OBJECTS = anyOf("*.o *.obj *.lo *.d *.a *.so *.dylib *.pyd *.class *.beam *.gcda *.gcno CMakeFiles")

export const TOOL_FOLDERS = anyOf(".git .opencode .claude .cursor .idea .vscode .vs .zed .history .husky .jj")

export const DATA = anyOf("data dataset datasets log logs tmp temp .tmp cache uploads backup backups storage")

/** Settings for this machine, which often hold a key though their names do not say so. */
const LOCAL = anyOf(".env* *.local *.local.* secret secrets secret.* secrets.* .yarnrc*")
const LOCAL_CODE = anyOf("keys env.* wp-config.php (config|settings|local).(js|ts|py|php|rb)")

/** What git ignores by itself, outside any build folder, may be private whatever kind of file it is. */
export function isPrivate(name: string): boolean {
  return isPrivateInBuild(name, false) || SECRET_WORDS.test(name) || LOCAL_CODE.test(name)
}

/** In a build folder, `credentials.js` and `password/` are the project's own modules, compiled. */
export function isPrivateInBuild(name: string, isFolder: boolean): boolean {
  const hasWord = SECRET_WORDS.test(name) && !name.startsWith(".")
  return LOCAL.test(name) || (hasWord ? !isFolder && !CODE.test(name) : isSecretFile(name))
}

/** One script does not make a folder build output, so of one with an unknown name only the code is taken. */
export function isPrivateInUnknownFolder(name: string, isFolder: boolean): boolean {
  return isPrivate(name) || !(isFolder || CODE.test(name) || name === "package.json")
}

export function isPythonEnvironment(folder: string): boolean {
  return PYTHON_MARKERS.some((marker) => existsSync(join(folder, marker)))
}

export function isCheckout(folder: string): boolean {
  return existsSync(join(folder, ".git"))
}

export function isBuildTree(folder: string): boolean {
  return ["CMakeCache.txt", "build.ninja", "config.gypi"].some((marker) => existsSync(join(folder, marker)))
}

/** Maven's and Gradle's notes, copied resources and test reports, which every build writes. */
export function isJvmOutput(folder: string): boolean {
  const [name, output] = [basename(folder), basename(dirname(folder))]
  const isBeside = (manifest: string): boolean => existsSync(join(folder, "..", "..", manifest))
  if (output === "target") return MAVEN_OUTPUT.test(name) && isBeside("pom.xml")
  return output === "build" && GRADLE_OUTPUT.test(name) && ["build.gradle", "build.gradle.kts"].some(isBeside)
}

export function isTaggedCache(folder: string): boolean {
  return existsSync(join(folder, "CACHEDIR.TAG"))
}
