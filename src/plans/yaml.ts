import { isPair, isScalar, LineCounter, parseDocument, type Scalar, visit } from "yaml"
import { MAX_TASKS } from "../run/graph.ts"

const QUOTE_IT = "Put the value in quotes, or on the lines after a |."
const FREE_TEXT = ["prompt", "description", "check", "request", "default"]

/** Refuses what YAML would read as something else than its writer meant, naming the line. */
export function parseYaml(text: string): unknown {
  const lineCounter = new LineCounter()
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, logLevel: "error" })
  const fault = (offset: number, message: string): Error =>
    new Error(`line ${lineCounter.linePos(offset).line}: ${message}`)

  const [error] = document.errors
  if (error?.code === "MULTIPLE_DOCS") throw fault(error.pos[0], "A plan is one document. Remove this ---.")
  if (error) {
    const isLayout = ["TAB_AS_INDENT", "DUPLICATE_KEY", "BAD_INDENT", "RESOURCE_EXHAUSTION"].includes(error.code)
    throw fault(
      error.pos[0],
      `${error.message}.${isLayout ? "" : ` Is a character such as : { * or " text? ${QUOTE_IT}`}`,
    )
  }

  const anchors = new Set<string | undefined>()
  visit(document, {
    Collection: (_, { anchor }) => void anchors.add(anchor),
    Alias(_, alias) {
      if (anchors.has(alias.source)) return
      throw fault(alias.range?.[0] ?? 0, `YAML reads a leading * as a reference. ${QUOTE_IT}`)
    },
    Scalar(_, scalar, path) {
      anchors.add(scalar.anchor)
      const keys = path.filter(isPair).map(({ key }) => (isScalar(key) ? key.value : undefined))
      const loss = lossIn(scalar, keys)
      if (loss) throw fault(scalar.range?.[0] ?? 0, `${loss} ${QUOTE_IT}`)
      // The version 1.10 and the ticket 007 are not 1.1 and 7.
      const isRespelled = typeof scalar.value === "number" && String(scalar.value) !== scalar.source
      if (isRespelled && !keys.includes("schema")) scalar.value = scalar.source
    },
  })
  // Through JSON, as the journal will take it: that refuses a value which contains itself.
  return JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: MAX_TASKS + 1 })))
}

function lossIn({ tag, type, comment }: Scalar, keys: unknown[]): string | undefined {
  if (tag) return "YAML drops a leading !, which would reverse a check."
  const isText = type === "PLAIN" && (FREE_TEXT.includes(keys.at(-1) as string) || keys.includes("each"))
  return isText && /^\S/.test(comment ?? "") ? "YAML drops everything from the # on." : undefined
}
