import { actionCommand } from "../handling.ts"

export default actionCommand("discard", "Delete a run's kept work, or its branch")
