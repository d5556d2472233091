import { parentPort, workerData } from "node:worker_threads"
import { copyItems } from "./copy.ts"

parentPort?.postMessage(copyItems(workerData))
