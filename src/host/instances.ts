const LOAD_WAIT_MS = 60_000
const POLL_MS = 25

const loaded = new Set<{ directory: string }>()

/** Notes that the plugin is loaded in this folder, until the function returned is called. */
export function noteLoaded(directory: string): () => void {
  const instance = { directory }
  loaded.add(instance)
  return () => void loaded.delete(instance)
}

export function isLoadedIn(directory: string): boolean {
  return loaded.values().some((instance) => instance.directory === directory)
}

/** Rejects in the end, because a child in a folder without the plugin would have none of our agents or limits. */
export async function waitForPlugin(directory: string, isReady: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + LOAD_WAIT_MS
  while (!(await isReady())) {
    if (Date.now() > deadline) {
      throw new Error(`OpenCode did not load opencode-ultra in ${directory}. Check that its config there lists it.`)
    }
    await Bun.sleep(POLL_MS)
  }
}
