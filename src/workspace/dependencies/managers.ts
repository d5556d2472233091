export type Manager = {
  name: string
  locks: string[]
  /** Installs what is declared and writes no lock file. */
  install: string
  /** Also takes a manifest that is ahead of its lock file, keeps what is installed already, and asks nothing. */
  update: string
}

const NPM_INSTALL = "npm install --no-save --no-audit --no-fund"

export const NPM: Manager = {
  name: "npm",
  locks: ["package-lock.json", "npm-shrinkwrap.json"],
  install: NPM_INSTALL,
  update: NPM_INSTALL,
}

const MANAGERS: Manager[] = [
  { name: "bun", locks: ["bun.lock", "bun.lockb"], install: "bun install --no-save", update: "bun install --no-save" },
  {
    name: "pnpm",
    locks: ["pnpm-lock.yaml"],
    install: "pnpm install --frozen-lockfile",
    update: "pnpm install --no-frozen-lockfile --config.confirmModulesPurge=false",
  },
  {
    name: "yarn",
    locks: ["yarn.lock"],
    install: "yarn install --frozen-lockfile",
    update: "yarn install --pure-lockfile --non-interactive",
  },
  NPM,
]

/** Yarn 2 and later refuse Yarn 1's flags. */
export const YARN_BERRY_UPDATE = "yarn install --no-immutable"

export const LOCK_FILES = MANAGERS.flatMap(({ locks }) => locks)

/** The one that a manifest's `packageManager` field names, else the one whose lock file is there. */
export function findManager(named: unknown, has: (lock: string) => boolean): Manager | undefined {
  return (
    MANAGERS.find(({ name }) => String(named).startsWith(`${name}@`)) ?? MANAGERS.find(({ locks }) => locks.some(has))
  )
}
