import { actionCommand } from "../handling.ts"

export default actionCommand("undo", "Take a run's work out again, and keep your later edits")
