import { z } from "zod"
import { userOnly } from "../traits.ts"

export const trace = {
  trace: z
    .object({
      // The limits apply to every project's traces, so one repository may not lower them.
      max_days: userOnly(z.number().positive())
        .default(14)
        .describe("Days that a session's traces are kept after its last request."),
      max_mb: userOnly(z.number().positive())
        .default(1024)
        .describe("Megabytes kept in each trace folder. The oldest go first."),
    })
    .prefault({})
    .describe("How long recorded requests are kept. `/trace on` starts recording."),
}
