const store: unique symbol = Symbol.for("opencode-ultra")
const globals = globalThis as { [store]?: Map<string, unknown> }

/**
 * State that every instance of the plugin in this process shares. The hosts start an instance for each directory and
 * OpenCode 2 evaluates the modules again, so a module variable would not do, and neither would `instanceof`.
 */
export function processWide<T>(name: string, create: () => T): T {
  globals[store] ??= new Map()
  const values = globals[store]
  if (!values.has(name)) values.set(name, create())
  return values.get(name) as T
}
