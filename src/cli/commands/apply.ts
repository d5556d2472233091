import { actionCommand } from "../handling.ts"

export default actionCommand("apply", "Bring kept or undone work, or a run's branch, into the checkout")
