// The two places at which a runner can be met, whatever starts it: as it is required, and as it makes an event emitter.
const EventEmitter = require("node:events")
const Module = require("node:module")
const { wrapJest } = require("./jest.cjs")
const { watchMochaLoading, watchMochaRunner } = require("./mocha.cjs")
const { watchNodeTest } = require("./node-test.cjs")
const { safely } = require("./record.cjs")

const required = safely((request, exported) => {
  // Before Mocha 12, a suite never calls the emitter's constructor.
  if (request === "./suite") watchMochaLoading(exported)
  return wrapJest(request, exported)
})

const made = safely((emitter) => {
  const kind = emitter.constructor
  if (kind.name === "TestsStream") watchNodeTest(emitter)
  else if (kind.constants?.EVENT_TEST_PASS) watchMochaRunner(emitter)
  else watchMochaLoading(kind)
})

const load = Module._load
Module._load = function (request, ...rest) {
  const exported = load.call(this, request, ...rest)
  return required(request, exported) ?? exported
}

const { init } = EventEmitter
EventEmitter.init = function (...args) {
  init.apply(this, args)
  made(this)
}
