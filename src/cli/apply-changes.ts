import { editConfigFile } from "../config/host-config.ts"
import type { Change } from "./registration.ts"

export function describeChanges(changes: Change[]): string {
  return changes.map(({ file, summary }) => `${file}: ${summary}`).join("\n")
}

/** Each file is written once, so that it never holds half a change. */
export async function applyChanges(changes: Change[]): Promise<void> {
  for (const [file, ofFile] of Map.groupBy(changes, (change) => change.file)) {
    const edits = ofFile.map((change) => change.edit)
    await editConfigFile(file, edits)
  }
}
