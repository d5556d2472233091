/** Leaves room for a suffix and a temporary name within the 255 bytes that file systems allow. */
const MAX_STEM_BYTES = 200

/** What some file system refuses or hides, and the two characters that this scheme gives a meaning. */
const UNSAFE = /[\p{Cc}<>:"/\\|?*%~]|^\.|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))./giu

/** Composed and decomposed accents look the same, so they are one name. */
export function cleanName(name: string): string {
  return name.trim().toWellFormed().normalize("NFC")
}

/** A file for a new ledger that no file system would confuse with one of the files `taken`. */
export function fileForName(name: string, taken: string[]): string {
  if (!name) throw new Error("A ledger needs a name.")
  const stem = name.replace(UNSAFE, (character) => `%${hex(character.charCodeAt(0), 2)}`)
  if (Buffer.byteLength(stem) > MAX_STEM_BYTES) {
    throw new Error(`That ledger name is too long for a file name (${MAX_STEM_BYTES} bytes). Choose a shorter one.`)
  }
  const clashes = taken.some((file) => foldCase(file) === foldCase(`${stem}.md`))
  return clashes ? `${stem}~${hex(Bun.hash.crc32(name), 8)}.md` : `${stem}.md`
}

export function nameOfFile(file: string): string {
  return file
    .replace(/(~[0-9A-F]{8})?\.md$/i, "")
    .replace(/%([0-9A-F]{2})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)))
    .normalize("NFC")
}

/** Through both cases, so that "ß", "ẞ" and "ss" meet as they do on macOS. */
function foldCase(text: string): string {
  return text.toLowerCase().toUpperCase().normalize("NFC")
}

function hex(value: number, digits: number): string {
  return value.toString(16).toUpperCase().padStart(digits, "0")
}
