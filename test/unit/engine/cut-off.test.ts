import { expect, test } from "bun:test"
import { once } from "node:events"
import { memoryApp } from "../../../harness/memory-host.ts"
import { until } from "../../../harness/until.ts"
import { abandon, liveRuns } from "../../../src/engine/live.ts"
import { cleanUpAfter } from "../../../src/engine/recovery.ts"
import { clockOf } from "../../../src/journal/runs.ts"
import { activeMs, runMs } from "../../../src/run/state.ts"
import { scratchFolder } from "../../scratch.ts"
import { drive } from "./drive.ts"

test("a run that was left worked until then, whoever tidies up or gives it up later", async () => {
  const { spawn, runs, latest } = drive(
    memoryApp(scratchFolder(), {}, ({ signal }) => once(signal, "abort").then(() => "")),
  )
  const times = () => [runMs(latest(), clockOf(latest())), activeMs(latest().tasks.get("slow"), clockOf(latest()))]
  const report = spawn([{ id: "slow" }])
  await until(() => latest()?.tasks.get("slow").startedAt)
  await Bun.sleep(2500)
  abandon(liveRuns()[0])
  await report
  const left = times()
  expect([latest().status, left[1] > 500]).toEqual(["interrupted", true])

  await Bun.sleep(20)
  await cleanUpAfter(latest())
  expect(times()).toEqual(left)
  await runs({ action: "cancel", run: latest().id })
  expect([latest().status, times()]).toEqual(["cancelled", left])
})
