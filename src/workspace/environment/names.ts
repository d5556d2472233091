// What a file or folder is, as far as its name tells.
import { existsSync } from "node:fs"
import { basename, join } from "node:path"

/** Matches a whole name. `*` stands for anything. */
function anyOf(...lines: string[]): RegExp {
  const patterns = lines.flatMap((line) => line.split(" "))
  return new RegExp(`^(?:${patterns.join("|").replaceAll(".", "\\.").replaceAll("*", ".*")})$`, "i")
}

export const DEPENDENCIES = anyOf(
  "node_modules .yarn .pnp .pnp.* bower_components jspm_packages vendor deps _deps Pods Carthage",
  "__pypackages__ .eggs .dart_tool lua_modules elm-stuff vcpkg_installed",
)

export const PYTHON_MARKERS = ["pyvenv.cfg", "conda-meta"]

/** Holds only output, even where git tracks a placeholder in it. */
export const OUTPUT = anyOf("dist dist-* out esm cjs generated __generated__ *.egg-info *.dist-info")

export const BUILD = anyOf("build _build .build build-* cmake-build-* lib target obj gen .nuxt .svelte-kit")

/** Code in these was put there by a build. In an ignored `lib/` it may as well be a source. */
export const COMPILED = anyOf(
  "dist dist-* out esm cjs build _build .build build-* target obj .nuxt .svelte-kit .output",
)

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

const SECRET = anyOf(
  ".env* *.env *.local *.local.* local_settings.py secret secrets .secrets secret.* secrets.* .dev.vars",
  "*.pem *.key *.p8 *.p12 *.pfx *.jks *.keystore *.gpg *.kdbx id_rsa* id_dsa* id_ecdsa* id_ed25519*",
  ".npmrc .yarnrc* .pypirc .netrc .pgpass .htpasswd .ssh .aws .gnupg .kube auth.json *.tfvars *.tfstate*",
  "opencode.json opencode.jsonc",
)

const SECRET_WORDS = anyOf(
  "*secret* *credential* *password* *api[-_]key* *apikey* *private[-_]key* *service[-_]account* *serviceaccount*",
  "*kubeconfig* key.* keys keys.* token token.*",
)

const LOCAL_SETTINGS = anyOf("env.* wp-config.php (config|settings|local).(js|ts|py|php|rb)")

/** For what git ignores by itself, outside any build folder. */
export function isSecret(name: string): boolean {
  return SECRET.test(name) || SECRET_WORDS.test(name) || LOCAL_SETTINGS.test(name)
}

/** In a build folder, `credentials.js` and `password/` are the project's own modules, compiled. */
export function isSecretInBuild(name: string, isFolder: boolean): boolean {
  return SECRET.test(name) || (!isFolder && SECRET_WORDS.test(name) && !CODE.test(name))
}

/** One script does not make a folder build output, so of one with an unknown name only the code is taken. */
export function isSecretInUnknownFolder(name: string, isFolder: boolean): boolean {
  return isSecret(name) || !(isFolder || CODE.test(name) || name === "package.json")
}

/** For a file among the project's sources. */
export function mayHoldKeys(file: string): boolean {
  return isSecretInBuild(basename(file), false)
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

export function isTaggedCache(folder: string): boolean {
  return existsSync(join(folder, "CACHEDIR.TAG"))
}
