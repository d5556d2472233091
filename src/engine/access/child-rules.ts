import type { App } from "../../app.ts"
import type { Rule } from "../../host/port.ts"
import { actionFor, covers as coversPattern } from "../../host/rules.ts"

const STRICTNESS = { allow: 0, ask: 1, deny: 2 }

type Scope = Pick<Rule, "permission" | "pattern">

/** Rules for a child's session: it may do only what both its agent and its parent may, and it cannot stall or recurse. */
export function childRules(app: App, parent: Rule[], child: { name: string; rules: Rule[] }, depth: number): Rule[] {
  // The parent lacks context7 only to keep its requests small; a denial by the user is among the child's own rules.
  const inherited = parent.filter((rule) => rule.permission !== "context7_*")
  const delegates = depth < app.config().safety.maxDepth && mayDelegate(app, child)
  const withheld = ["task", "question", ...app.primaryTools.filter((tool) => !(delegates && tool === "spawn_agent"))]
  const denials = withheld.map((permission): Rule => ({ permission, pattern: "*", action: "deny" }))
  return [...narrowingRules(inherited, child.rules), ...denials]
}

/** Only a rule that names the tool counts as the user's permission; the host's catch-all "allow" does not. */
export function mayDelegate(app: App, agent: { name: string; rules: Rule[] }): boolean {
  const named = agent.rules.findLast((rule) => rule.permission === "spawn_agent")
  return (app.config().agents[agent.name]?.permission?.spawn_agent ?? named?.action) === "allow"
}

/** A reviewer may run code and write tests as far as its parent may. What the user has set for it by name still holds. */
export function withEditAndShell(own: Rule[], parent: Rule[]): Rule[] {
  const needed = ["edit", "bash"]
  const granted = needed.flatMap((permission) =>
    parent.filter((rule) => coversPattern(rule.permission, permission)).map((rule) => ({ ...rule, permission })),
  )
  const catchAll = own.findLastIndex(({ permission, pattern }) => /^\*+$/.test(permission) && pattern === "*")
  return [...own, ...granted, ...own.slice(catchAll + 1).filter(({ permission }) => needed.includes(permission))]
}

/** Rules that, put after `child`, make each decision the stricter of the two lists' decisions. */
export function narrowingRules(parent: Rule[], child: Rule[]): Rule[] {
  let added: Rule[] = []
  for (const rule of parent) {
    added = added.filter((earlier) => !covers(rule, earlier))
    for (const scope of [rule, ...child.filter((own) => covers(rule, own))]) {
      const action = stricter(decide(parent, scope), decide(child, scope))
      if (decide([...child, ...added], scope) === action) continue
      // Where two patterns overlap only in part, the child's stricter one must stay on top.
      const crossing = child.filter((own) => crosses(own, scope) && STRICTNESS[own.action] > STRICTNESS[action])
      added.push({ permission: scope.permission, pattern: scope.pattern, action }, ...crossing)
    }
  }
  return added
}

/** Whether a session made earlier, with `has`, can do something that `wanted` would hold back. */
export function isLooser(agentRules: Rule[], has: Rule[], wanted: Rule[]): boolean {
  const strictness = (rules: Rule[], scope: Scope): number => STRICTNESS[decide([...agentRules, ...rules], scope)]
  return wanted.some((scope) => strictness(has, scope) < strictness(wanted, scope))
}

function decide(rules: Rule[], scope: Scope): Rule["action"] {
  return actionFor(rules, scope.permission, scope.pattern)
}

function stricter(a: Rule["action"], b: Rule["action"]): Rule["action"] {
  return STRICTNESS[a] > STRICTNESS[b] ? a : b
}

function covers(wide: Scope, narrow: Scope): boolean {
  return coversPattern(wide.permission, narrow.permission) && coversPattern(wide.pattern, narrow.pattern)
}

function crosses(a: Scope, b: Scope): boolean {
  return a.permission === b.permission && !covers(a, b) && !covers(b, a)
}
