import type { ComponentChildren, VNode } from "preact"
import type { RunView } from "../../run-view.ts"
import { useKeys } from "../hooks.ts"
import { go, href, type Route } from "../route.ts"
import { Actions, useChoices } from "./actions.tsx"
import { Attempts, contestFor } from "./attempts.tsx"
import { FinalTree } from "./final-tree.tsx"
import { Job } from "./job.tsx"
import { Review, SubjectMenu } from "./review.tsx"
import { attemptsLink, jobLink, reviewLink } from "./subject.ts"
import { Unfinished } from "./unfinished.tsx"
import { WarningBanner } from "./warnings.tsx"

type Props = { run: RunView; route: Route; now: number; children: ComponentChildren }

/** All under a run's heading: what to know, what to do, and the chosen view. `children` are the overview. */
export function Deciding({ run, route, now, children }: Props): VNode {
  const { resume } = useChoices(run)
  const named = run.tasks.find(({ task }) => task.id === route.item)?.task.id
  const contest = contestFor(run, named)
  const views = [
    { name: "overview", label: "Overview", key: "o", link: href(["runs", run.id, named]), body: children },
    {
      name: "review",
      label: "Review",
      key: "v",
      link: reviewLink(run, named),
      body: <Review key={named} run={run} task={named} />,
    },
    run.parent || run.kind === "verify"
      ? undefined
      : { name: "job", label: "Job", key: "w", link: jobLink(run), body: <Job run={run} /> },
    contest && {
      name: "attempts",
      label: "Attempts",
      key: "c",
      link: attemptsLink(run, contest.task.id),
      body: <Attempts run={run} contest={contest} now={now} />,
    },
  ].filter((view) => view !== undefined)
  const current = views.find(({ name }) => name === route.query.get("view")) ?? views[0]
  const isReview = current?.name === "review"
  useKeys(Object.fromEntries(views.map(({ key, link }) => [key, () => go(link)])))
  return (
    <>
      <div class="deciding">
        <div class="banners">
          <FinalTree run={run} />
          <WarningBanner run={run} />
        </div>
        {resume && <Unfinished run={run} offer={resume} />}
        <div class="line">
          <nav class="tabs" aria-label="Views of the run">
            {views.map((view) => (
              <a key={view.name} href={view.link} aria-current={view === current}>
                {view.label}
              </a>
            ))}
          </nav>
          {isReview && <SubjectMenu run={run} task={named} />}
          <span class="grow" />
          {current?.name !== "job" && <Actions run={run} task={isReview ? named : undefined} hasKeys />}
        </div>
      </div>
      {current?.body}
    </>
  )
}
