import writeFileAtomic from "write-file-atomic"
import type { App } from "../app.ts"
import { tailOf } from "../base/clip.ts"
import { messageOf } from "../base/errors.ts"
import { permitShell, runShell } from "../base/shell.ts"
import { git, gitList } from "../git/git.ts"
import type { ToolCall } from "../host/port.ts"
import { fenceOutput } from "../prompt/sanitizer.ts"
import { askUser } from "./consent.ts"
import { isPublished, planRelease, type Release, requireNoNotesPacked, requireUnchanged } from "./release.ts"
import { type Bump, type VersionEdit, versionEdits } from "./version.ts"

const PUBLISH = "npm publish"
const STAGE = "npm stage publish"
/** The registry wants a second factor, or a token that may do more than stage. */
const WANTS_PERSON = /\bEOTP\b|\bE403\b[\s\S]*\b(?:two-factor|2fa|stag(?:e|ed|ing))\b/i
const SHOWN_OUTPUT = 4000
/** The user will paste it into a shell, so nothing that a shell or ssh would read as more than a host. */
const SSH_HOST = /^(?:\w[\w.-]*@)?\w[\w.-]*$/

const releasing = new Set<string>()

type Request = { bump: Bump; deploy?: string; dryRun?: boolean }
type RunCommand = (command: string, directory: string) => Promise<void>

export async function publish({ bump, deploy, dryRun }: Request, call: ToolCall, app: App): Promise<string> {
  const host = deploy?.trim()
  if (host && !SSH_HOST.test(host)) throw new Error("Nothing was done: deploy must be a host name or user@host.")
  const release = await planRelease(bump, call.signal, app)
  const { name, from, version, registry, tag, commands, checkout, warnings } = release
  const spec = `${name}@${version}`
  if (await isPublished(release)) throw new Error(`Nothing was done: ${registry} has ${spec} already.`)
  const advice =
    warnings.map((warning) => ` Warning: ${warning}.`).join("") + (host ? `\n\n${deploySteps(host, spec)}` : "")
  if (dryRun) {
    const steps = [...commands, `bump ${from} to ${version}`, `${PUBLISH} to ${registry}`, "commit", `tag ${tag}`]
    return `Dry run: nothing was changed. With the user's permission, for ${name}: ${steps.join(" → ")}.${advice}`
  }

  if (releasing.has(checkout)) throw new Error("Nothing was done: a release of this project is under way.")
  releasing.add(checkout)
  try {
    await askUser("evolve_publish", [`${spec} to ${registry}`, ...warnings], call, app)
    await permitShell(call, [...commands, PUBLISH])
    const run = runner(call, app)
    for (const command of commands) await run(command, app.project.directory)
    await requireNoNotesPacked(release, call.signal)
    await requireUnchanged(release)
    return (await bumpAndPublish(release, run, call)) + advice
  } finally {
    releasing.delete(checkout)
  }
}

function runner(call: ToolCall, app: App): RunCommand {
  return async (command, directory) => {
    call.progress(command)
    const timeoutMs = app.config().safety.checkTimeoutMs
    const { passed, output } = await runShell(command, { directory, timeoutMs, signal: call.signal })
    if (passed) return
    const shown = fenceOutput(tailOf(output, SHOWN_OUTPUT))
    throw new Error(`${command} failed. Nothing was published; the version and git are as they were.\n${shown}`)
  }
}

async function bumpAndPublish(release: Release, run: RunCommand, call: ToolCall): Promise<string> {
  const edits = await versionEdits(release.folder, release.version)
  let outcome: string
  try {
    for (const { path, after } of edits) await writeFileAtomic(path, after)
    outcome = await upload(release, run, call)
  } catch (error) {
    for (const { path, before } of edits) await writeFileAtomic(path, before)
    throw error
  }
  return `${outcome} ${await commitAndTag(release, edits)}`
}

async function upload(release: Release, run: RunCommand, call: ToolCall): Promise<string> {
  const { name, version, registry, folder } = release
  const published = `Published ${name}@${version} to ${registry}.`
  try {
    await run(PUBLISH, folder)
    return published
  } catch (error) {
    // A failing postpublish script, or a stop just after the upload, leaves the version public all the same.
    if (await isPublished(release))
      return `${published} ${PUBLISH} did not end cleanly, but the registry has the version; check its postpublish script.`
    if (!WANTS_PERSON.test(messageOf(error))) throw error
  }
  try {
    await permitShell(call, [STAGE])
    await run(STAGE, folder)
  } catch (error) {
    const way = "The user can publish from their own terminal, or let npm 11.15 or later stage it."
    throw new Error(`The registry wants a second factor, which npm cannot ask for here. ${way} ${messageOf(error)}`)
  }
  return `Staged ${name}@${version} at ${registry}, which wants a second factor. It is not public until the user finds its id with \`npm stage list ${name}\` and runs \`npm stage approve ID\`.`
}

/** The registry has the version by now, so a failure here must not read as a failed release. */
async function commitAndTag({ folder, name, version, tag }: Release, edits: VersionEdit[]): Promise<string> {
  const paths = edits.map(({ path }) => path)
  const message = `--message=Release ${name} ${version}`
  const literally = { env: { GIT_LITERAL_PATHSPECS: "1" } }
  try {
    const tracked = await gitList(folder, ["ls-files", "-z", "--", ...paths], literally)
    await git(folder, ["commit", message, "--only", "--", ...tracked], literally)
    await git(folder, ["tag", "--annotate", "--no-sign", message, tag])
    return `Committed and tagged ${tag}; nothing was pushed.`
  } catch (error) {
    return `The user must commit the new version and tag it ${tag}, because ${messageOf(error)}`
  }
}

function deploySteps(host: string, spec: string): string {
  return [
    `To deploy to ${host}, the user runs these. Nothing was run, and you must not run them:`,
    `  ssh ${host}`,
    `  npm install ${spec}    # in the folder that uses it; for an OpenCode plugin, ~/.config/opencode`,
    "Then restart whatever uses the package.",
  ].join("\n")
}
