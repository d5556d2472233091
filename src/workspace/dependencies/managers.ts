export type Manager = {
  name: string
  locks: string[]
  /** The files in which it records an install. */
  state: string[]
  /** Installs what is declared and writes no lock file. */
  install: string
  /** Also takes a manifest that is ahead of its lock file, keeps what is installed already, and asks nothing. */
  update: string
}

const NPM_INSTALL = "npm install --no-save --no-audit --no-fund"

export const NPM: Manager = {
  name: "npm",
  locks: ["package-lock.json", "npm-shrinkwrap.json"],
  state: ["node_modules/.package-lock.json"],
  install: NPM_INSTALL,
  update: NPM_INSTALL,
}

export const MANAGERS: Manager[] = [
  {
    name: "bun",
    locks: ["bun.lock", "bun.lockb"],
    state: [],
    install: "bun install --no-save",
    update: "bun install --no-save",
  },
  {
    name: "pnpm",
    locks: ["pnpm-lock.yaml"],
    state: ["node_modules/.modules.yaml"],
    install: "pnpm install --frozen-lockfile",
    update: "pnpm install --no-frozen-lockfile --config.confirmModulesPurge=false",
  },
  {
    name: "yarn",
    locks: ["yarn.lock"],
    state: ["node_modules/.yarn-integrity", "node_modules/.yarn-state.yml", ".pnp.cjs"],
    install: "yarn install --frozen-lockfile",
    update: "yarn install --pure-lockfile --non-interactive",
  },
  NPM,
]

/** Yarn 2 and later refuse Yarn 1's flags. */
export const YARN_BERRY_UPDATE = "yarn install --no-immutable"

/** The one that a manifest's `packageManager` field names, else the one whose lock file is there. */
export function findManager(named: unknown, has: (lock: string) => boolean): Manager | undefined {
  return (
    MANAGERS.find(({ name }) => String(named).startsWith(`${name}@`)) ?? MANAGERS.find(({ locks }) => locks.some(has))
  )
}
