import { handoff } from "../commands/handoff.ts"
import { attachmentPaths } from "../hooks/attachment-paths.ts"
import { commentChecker } from "../hooks/comment-checker.ts"
import { ledgerNotice } from "../hooks/ledger-notice.ts"
import { tokenTruncation } from "../hooks/token-truncation.ts"
import { astSearch } from "../tools/ast-search.ts"
import { batchRead } from "../tools/batch-read.ts"
import { ledgerLoad } from "../tools/ledger-load.ts"
import { ledgerSave } from "../tools/ledger-save.ts"
import type { Feature } from "./feature.ts"

export const context: Feature = {
  tools: [ledgerSave, ledgerLoad, batchRead, astSearch],
  hooks: [ledgerNotice, attachmentPaths, tokenTruncation, commentChecker],
  commands: [handoff],
}
