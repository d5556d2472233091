// Both hosts hand their own copies of these to a terminal plugin, so they are not installed. This is the part in use.

declare module "solid-js" {
  export function createSignal<T>(value: T): [get: () => T, set: (value: T) => void]
  export function createMemo<T>(compute: () => T, first: undefined, options: { equals(a: T, b: T): boolean }): () => T
  export function createEffect(compute: () => void): void
  export function createRoot<T>(setUp: (dispose: () => void) => T): T
  export function onCleanup(cleanUp: () => void): void
}

declare module "@opentui/solid" {
  /** `width` is in columns, and 0 until the element has been laid out. */
  export function createElement(tag: "box" | "text"): { readonly width: number }
  export function setProp(element: object, name: string, value: unknown): void
  export function insert(parent: object, content: unknown): void
}
