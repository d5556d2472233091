import type { VNode } from "preact"
import { isTestFile } from "../../../base/test-files.ts"
import type { CheckResult } from "../../../run/events.ts"
import { REVIEW_BY } from "../../../run/task.ts"
import type { RunView, TaskView } from "../../run-view.ts"
import { useApi } from "../client.ts"
import { Fold, Sign, Text } from "../widgets.tsx"
import { leftEdits, subjectPath } from "./subject.ts"
import { warningsOf } from "./warnings.tsx"

const MAX_TESTS = 20

/** How a task ended, and all that speaks for or against its work. */
export function Verdict({ state }: { state: TaskView }): VNode {
  const { outcome, result } = state
  return (
    <>
      {outcome && "detail" in outcome && (
        <p class={outcome.status === "failed" ? "note failure" : "note"}>
          {outcome.status === "failed" && <b>Failed ({outcome.cause}): </b>}
          {outcome.status === "parked" && <b>Parked until {new Date(outcome.until).toLocaleString()}: </b>}
          {outcome.detail}
        </p>
      )}
      {warningsOf(state).map((text) => (
        <p key={text} class="note warning">
          {text}
        </p>
      ))}
      {result.proof && (
        <p class="note success">
          <b>{result.verdict.replace("verified", "Verified")}.</b> {result.proof}
        </p>
      )}
    </>
  )
}

export function Whereabouts({ run, state, place }: { run: RunView; state: TaskView; place?: string }): VNode {
  const { arrival = place, isKept, keptBranch } = state.result
  return (
    <>
      {arrival && leftEdits(state).length === 0 && <p class="meta">{arrival}</p>}
      {keptBranch && (
        <p class="meta">
          Its work is on the branch <code>{keptBranch}</code>
        </p>
      )}
      {isKept && !keptBranch && (
        <p class="meta">
          {run.status === "running" ? (
            "Its work is not in your checkout yet."
          ) : (
            <>
              Its work is kept, and not in your checkout. Apply it here, or with{" "}
              <code>
                opencode-ultra apply {run.id} --task '{state.task.id}'
              </code>
            </>
          )}
        </p>
      )}
    </>
  )
}

export function Evidence({ run, state: listed, place }: { run: RunView; state: TaskView; place?: string }): VNode {
  // A large run comes without its tasks' texts.
  const revision = `${listed.status} ${listed.checks.length} ${listed.moved?.to}`
  const { data } = useApi<TaskView>(listed.abridged && subjectPath(run, listed.task.id), undefined, { revision })
  const state = data ?? listed
  const { checks, result, outcome, startedRed } = state
  const evidence = result.evidence ?? state.evidence
  const isFixed = evidence?.kind === "fixed"
  const before = isFixed ? evidence.output : startedRed?.result.output
  // What an earlier turn got wrong has been mended or superseded. The Checks tab has it.
  const standing = checks.filter(
    ({ iteration, name }) => iteration === checks.at(-1)?.iteration || name.startsWith(REVIEW_BY),
  )
  const latest = [...new Map(standing.map((check) => [check.name.replace(/ \(after the merge\)$/, ""), check]))]
  const altered = outcome?.changes?.alteredTests ?? []
  const tests = [...new Set([...altered, ...result.files.filter(isTestFile)])]
  return (
    <div class="evidence">
      <Verdict state={state} />
      {before !== undefined && (
        <Outcome
          label={isFixed ? "Fails without the change" : "Fails without its work too"}
          check={{
            name: (!isFixed && startedRed?.result.name) || result.commands.join(", "),
            passed: false,
            output: before,
          }}
        />
      )}
      {latest.map(([name, check]) =>
        name.startsWith(REVIEW_BY) ? (
          <Outcome key={name} label={check.passed ? "Approved" : "Blocked"} check={check} />
        ) : (
          <Outcome key={name} label={check.passed ? "Passes with it" : "Fails with it"} check={check} />
        ),
      )}
      {outcome?.status === "done" && result.commands.length === 0 && <p class="meta">No command checked it.</p>}
      {result.files.length > 0 && tests.length === 0 && <p class="meta">Its diff has no test file.</p>}
      {tests.slice(0, MAX_TESTS).map((file) => (
        <p key={file} class="meta">
          {altered.includes(file) ? "Existing tests changed in" : "Tests added in"} <code>{file}</code>
        </p>
      ))}
      {tests.length > MAX_TESTS && <p class="meta">And {tests.length - MAX_TESTS} more test files.</p>}
      <Whereabouts run={run} state={state} place={place} />
    </div>
  )
}

function Outcome({ label, check: { name, passed, output } }: { label: string; check: CheckResult }): VNode {
  const heading = (
    <>
      <Sign status={passed ? "passed" : "failed"} /> {label}
    </>
  )
  return (
    <Fold label={heading} hint={name}>
      <Text code text={output || "(no output)"} />
    </Fold>
  )
}
