import { listed, plural } from "../base/format.ts"
import { isTable, parseJsonc, readConfigText } from "./jsonc.ts"
import type { Stranger } from "./layer.ts"

/** Keys, agents and hooks that only oh-my-opencode and its slim fork have. */
const TELLTALES = new Set(
  [
    "google_auth sisyphus_agent claude_code git_master disabled_skills disabled_commands presets multiplexer tmux",
    "prometheus sisyphus-junior frontend-ui-ux-engineer document-writer",
    "session-notification startup-toast auto-update-checker",
  ].flatMap((names) => names.split(" ")),
)

const MAX_NAMED = 5

/** Their ways to hold an agent back. */
const LIMIT = /\.(?:tools|disable|permission)$|^disabled_(?:providers|skills)$/

/** For a file that was copied from theirs, one warning stands for all that means nothing here. */
export function foldForeignWarnings(warnings: string[], strangers: Stranger[], files: string[]): string[] {
  return files.reduce((left, file) => {
    const own = strangers.filter(({ where }) => where.startsWith(`${file}: `))
    if (own.length === 0 || !isTheirs(file)) return left
    const keys = [...new Set(own.map(({ where }) => where.slice(file.length + 2).replace(/\.\d+$/, "")))]
    const limits = keys.filter((key) => LIMIT.test(key))
    const summary = [
      `${file} looks like a config of oh-my-opencode's. Ignored here, ${plural(own.length, "setting")}: ${listed(keys, MAX_NAMED)}.`,
      limits.length > 0 ? `So these limits do not hold: ${listed(limits)}.` : [],
      'To carry over all that can be, move the file away and run "opencode-ultra migrate --from FILE".',
    ]
    const folded = new Set(own.map(({ warning }) => warning))
    return [summary.flat().join(" "), ...left.filter((warning) => !folded.has(warning))]
  }, warnings)
}

function isTheirs(file: string): boolean {
  try {
    const { table } = parseJsonc(readConfigText(file) ?? "")
    const { $schema, agents, disabled_hooks: hooks } = table
    const names = [...Object.keys(table), ...Object.keys(isTable(agents) ? agents : {}), ...[hooks].flat()]
    return /oh-my-open/.test(String($schema)) || names.some((name) => TELLTALES.has(String(name).toLowerCase()))
  } catch {
    // It has changed since it was loaded, and the next loading names the fault.
    return false
  }
}
