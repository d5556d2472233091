import type { ModelInfo } from "../host/port.ts"
import type { Place } from "./snapshot.ts"
import type { Tone } from "./view.ts"

export type Option = { title: string; description?: string; footer?: string; category?: string }

/** What the shared code needs of a host's terminal UI. */
export type Terminal = {
  /** Reactive, as is `colour`. */
  place(): Place
  colour(tone: Tone): unknown
  /** Gives the index of the chosen option, or undefined when the dialog is dismissed. */
  select(title: string, options: Option[], current?: number): Promise<number | undefined>
  alert(title: string, message: string): Promise<void>
  confirm(title: string, message: string): Promise<boolean>
  toast(message: string, variant: "info" | "error"): void
  /** What the model picker lists. */
  models(): Promise<ModelInfo[]>
  /** Call inside a reactive root, with which the listening ends. */
  onModelPicked(listener: (model: string) => void): void
  /** Runs one of the server plugin's slash commands in the open session, or in a new one. */
  runCommand(name: string, text: string): Promise<void>
}
