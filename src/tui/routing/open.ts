import { hasTiers } from "../../routing/tiers.ts"
import type { Snapshot } from "../snapshot.ts"
import type { Terminal } from "../terminal.ts"
import { openMenu } from "./menu.ts"
import { sceneOf } from "./scene.ts"
import { editTiers } from "./tier-editor.ts"

export async function routingMenu(terminal: Terminal, snapshot: Snapshot): Promise<void> {
  const scene = sceneOf(terminal, snapshot)
  if (scene) return openMenu(scene)
  terminal.toast("The server is on another machine. Type /adaptive status, why, tiers or health.", "info")
}

export async function offerTiers(terminal: Terminal, snapshot: Snapshot): Promise<void> {
  const scene = sceneOf(terminal, snapshot)
  if (scene && !hasTiers(scene.settings().config)) await editTiers(scene)
}
