import { confirm } from "@clack/prompts"

/** Throws unless the user agrees, or has passed `--yes`. */
export async function goAhead(yes: boolean | undefined): Promise<void> {
  if (yes) return
  if (!process.stdin.isTTY) throw new Error("Nothing was changed. Pass --yes to go ahead without asking.")
  if ((await confirm({ message: "Go ahead?" })) !== true) throw new Error("Nothing was changed.")
}
