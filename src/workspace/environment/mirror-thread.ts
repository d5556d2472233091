import { parentPort, workerData } from "node:worker_threads"
import { mirror } from "./mirror.ts"

parentPort?.postMessage(await mirror(workerData))
