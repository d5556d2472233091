import { actionCommand } from "../handling.ts"

export default actionCommand("discard", "Delete the branches that hold a run's work")
