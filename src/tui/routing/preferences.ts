import { editConfigFile } from "../../config/host-config.ts"
import { spotOf } from "../../routing/saving.ts"
import { browse, pick, type Scene } from "./scene.ts"

type Preference = {
  key: "mode" | "notes" | "escalateFromPinned"
  title: string
  choices: [value: string | boolean, description: string][]
}

const PREFERENCES: Preference[] = [
  {
    key: "mode",
    title: "Mode",
    choices: [
      ["off", "tiers choose no model"],
      ["observe", "tiers choose for delegated tasks"],
      ["active", "and for your own session, until you pick a model"],
    ],
  },
  {
    key: "notes",
    title: "Notes",
    choices: [
      ["changes", "announce each change of model"],
      ["all", "announce every choice"],
      ["quiet", "announce only waits"],
    ],
  },
  {
    key: "escalateFromPinned",
    title: "Escalate from a pinned tier",
    choices: [
      [false, "a task stays in the tier that you pinned"],
      [true, "a task that keeps failing may go one tier up"],
    ],
  },
]

export function editPreferences(scene: Scene): Promise<void> {
  return browse(scene.terminal, "Preferences", () => {
    const { routing } = scene.settings().config
    return PREFERENCES.map((preference) => ({
      title: preference.title,
      footer: String(routing[preference.key]),
      choose: () => change(scene, preference),
    }))
  })
}

async function change({ terminal, settings }: Scene, { key, title, choices }: Preference): Promise<void> {
  const before = settings().config.routing[key]
  const options = choices.map(([value, description]) => ({ title: String(value), description, value }))
  const current = options.findIndex(({ value }) => value === before)
  const { value = before } = (await pick(terminal, title, options, current)) ?? {}
  if (value === before) return

  const { file, path } = spotOf(settings(), key)
  await editConfigFile(file, [{ path, set: value }])
  if (settings().config.routing[key] === value) terminal.toast(`Saved routing.${key} in ${file}`, "info")
  else terminal.toast(`Saved in ${file}, but a null in the project's config or a profile undoes it.`, "error")
}
