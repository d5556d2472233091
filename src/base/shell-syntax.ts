const KEYWORDS = /^(?:(?:if|then|elif|else|fi|while|until|do|done|time|[!{}])(?:\s+|$))+/
const ASSIGNMENTS = /^(?:\w+=(?:'[^']*'|"[^"]*"|[^\s'"])*\s+)+/

/** Quotes mean something else in `$'…'`, a here-document or a comment. */
const UNUSUAL_QUOTING = /\$'|<<|(^|[\s;&|(])#/

/** A program that runs the rest of its line, with its own options. */
const WRAPPER = /^(?:env|command|exec|eval|sudo|nohup|timeout|xargs|(?:ba|z)?sh)\s+(?:(?:-\S+|\d\S*)\s+)*["']?/
const GIT_PUSH =
  /^(?:\S*\/)?git(?:\s+-[Cc]\s+(?:"[^"]*"|'[^']*'|[^\s"'])+|\s+--\S+)*\s+(?:lfs\s+|subtree\s+)?push(?![\w-])/

type Frame = { text: string; quote?: string; closer?: string }

/**
 * The commands inside a command line, substitutions included. Permission rules match one command at a time: without
 * this, a rule that allows `npm test*` would let `npm test && rm -r src` through.
 */
export function simpleCommands(line: string): string[] {
  const { found } = scan(line)
  if (UNUSUAL_QUOTING.test(line)) found.push(...line.split(/[\n;|&()`]/).map((piece) => piece.trim()))
  const commands = found.filter(Boolean).flatMap((command) => [command, command.replace(ASSIGNMENTS, "")])
  return commands.length > 0 ? [...new Set(commands)] : [line]
}

/** Whether a command line spells out a `git push`. It cannot tell what a script or an alias does. */
export function pushes(line: string): boolean {
  return simpleCommands(line).some(
    (command) => GIT_PUSH.test(command) || (WRAPPER.test(command) && pushes(command.replace(WRAPPER, ""))),
  )
}

/** Spells `text` so that it stays text when put after `before` in a command line, inside quotes or not. */
export function asShellText(text: string, before: string): string {
  if (text.includes("\0")) throw new Error("A command cannot hold a NUL character.")
  if (/^[\w./][\w./:@+-]*$/.test(text) && !/[$\\]$/.test(before)) return text
  if (UNUSUAL_QUOTING.test(before) || /`|\(\(|\$\[|\$\{[^}]*$|[$\\]$/.test(before)) {
    throw new Error(`A value cannot be quoted safely after: ${before}`)
  }
  const { quote = "" } = scan(before)
  return `${quote}'${text.replaceAll("'", "'\\''")}'${quote}`
}

/** Gives the commands, and the quote that is still open at the end. */
function scan(line: string): { found: string[]; quote?: string } {
  const found: string[] = []
  const outer: Frame[] = []
  let frame: Frame = { text: "" }
  const finish = (): void => {
    found.push(frame.text.trim().replace(KEYWORDS, ""))
    frame.text = ""
  }

  for (let index = 0; index < line.length; index++) {
    const char = line.charAt(index)
    if (frame.quote === "'") {
      frame.text += char
      if (char === "'") frame.quote = undefined
    } else if (char === "\\") {
      index++
      if (line[index] !== "\n") frame.text += char + line.charAt(index)
    } else if (char === frame.closer && !frame.quote) {
      finish()
      frame = outer.pop() as Frame
    } else if (char === "`" || (char === "(" && (!frame.quote || line[index - 1] === "$"))) {
      outer.push(frame)
      frame = { text: "", closer: char === "(" ? ")" : "`" }
    } else if (!frame.quote && endsCommand(line, index)) finish()
    else {
      frame.text += char
      if (char === frame.quote) frame.quote = undefined
      else if (!frame.quote && (char === '"' || char === "'")) frame.quote = char
    }
  }
  const { quote } = frame
  for (frame of [frame, ...outer]) finish()
  return { found, quote }
}

function endsCommand(line: string, index: number): boolean {
  if (line[index] !== "&") return "\n;|".includes(line.charAt(index))
  const isRedirection = /[<>]/.test(line.charAt(index - 1)) && line[index - 2] !== "\\"
  return !isRedirection && line[index + 1] !== ">"
}
