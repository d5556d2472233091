import { z } from "zod"
import { ceiling } from "../traits.ts"

export const context = {
  token_truncation: z
    .object({
      maxChars: ceiling(z.number().int().min(1000))
        .default(30_000)
        .describe("Tool output longer than this keeps a head and a tail of 40% of it each"),
    })
    .prefault({})
    .describe("How long tool output is cut"),
  comment_checker: z
    .object({
      slopThreshold: z.number().int().min(1).default(3).describe("How many new filler comments in one edit get a note"),
      maxRatio: z
        .number()
        .min(0)
        .max(1)
        .default(0.3)
        .describe("The share of a sizeable addition's lines that may be comments"),
    })
    .prefault({})
    .describe("When newly added comments get a note"),
  todo_enforcer: z
    .object({
      maxEnforcements: ceiling(z.number().int().min(0))
        .default(5)
        .describe("How often a turn that ends with open todos is continued, for each message from the user"),
    })
    .prefault({})
    .describe("How turns with open todos are continued"),
}
