export const MAX_ARCHIVE_BYTES = 256 * 1024 * 1024
export const ARCHIVE_LIMIT = "An export is limited to 256 MB"
