// Passages of the hosts' own text that our agents have no use for, and that every one of their requests would pay for.
// They are only ever cut, never replaced, so a host that words one differently is passed on whole.

/** The hosts' built-in skills, which are about OpenCode itself. */
const OWN_SKILLS = [
  /^ {2}<skill>\n(?: {4}.*\n){2} {4}<location>&lt;built-in&gt;<\/location>\n {2}<\/skill>\n/gm,
  /^ {2}<skill>\n {4}<id>(?:opencode|report)<\/id>\n.*\n.*(?:about OpenCode itself|an opencode issue).*\n {2}<\/skill>\n/gm,
]
const NO_SKILLS = /^Skills provide specialized .*\n(?:.+\n){1,2}<available_skills>\n<\/available_skills>\n?/m
const SESSION_MOVE = /^When you create a worktree .*session_move.*\n?/m

const TASK_ADVICE = /^- When you are doing an open-ended search .*Task tool instead\n?/m

/** By OpenCode 1's tool. Those of OpenCode 2 are short already. */
const NOT_FOR_CHILDREN = new Map([
  [
    "bash",
    [
      /^Before executing the command, please follow these steps:\n[\s\S]*?(?=^Usage notes:)/m,
      // It says again, at length, what the opening has said of file tools and `workdir`.
      /^ {2}- Avoid using Bash with [\s\S]*?(?=^# )/m,
      // A child must not commit.
      /^# Git and GitHub\n(?:- .*\n?)+/m,
    ],
  ],
  ["glob", [TASK_ADVICE]],
  ["grep", [TASK_ADVICE]],
])
const REASONS_TO_ASK = / This allows you to:\n(?:\d\. .*\n)+/

/** A child is left with the user's and the project's skills. */
export function childSystem(text: string): string {
  return without(text, [...OWN_SKILLS, NO_SKILLS])
}

/** For an agent that lacks OpenCode 2's code mode. */
export function withoutCodeModeAdvice(text: string): string {
  return without(text, [SESSION_MOVE])
}

export function childDescription(tool: string, description: string): string {
  return without(description, NOT_FOR_CHILDREN.get(tool) ?? [])
}

export function questionDescription(description: string): string {
  return without(description, [REASONS_TO_ASK])
}

function without(text: string, passages: RegExp[]): string {
  return passages.reduce((rest, passage) => rest.replace(passage, ""), text)
}
