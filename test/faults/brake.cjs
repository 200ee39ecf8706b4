// Loaded into the CLI with --require. It holds the process still at a chosen moment, measured in its own progress so
// that where a fault lands does not depend on the machine's speed.
const { subscribe } = require("node:diagnostics_channel");
const fs = require("node:fs");
const { promiseHooks } = require("node:v8");

const moment = JSON.parse(process.env.BRAKE_AT);
const send = process.send.bind(process);
const children = [];
/** A step is a promise continuation, and a turn is all that follow from one answer of an engine or a timer. */
const clock = { steps: 0, turns: 0 };
let isInTurn = false;
let brakeAt;

subscribe("child_process", ({ process: child }) => children.push(child));

process.send = (message, ...rest) => {
  if (message.type === "task-started" && `${message.key.table} ${message.task.step}` === moment?.task) {
    brakeAt ??= clock[moment.unit] + moment.count;
  }
  return send({ ...message, clock }, ...rest);
};

promiseHooks.onBefore(() => {
  clock.steps++;
  if (!isInTurn) {
    clock.turns++;
    isInTurn = true;
    setImmediate(() => (isInTurn = false));
  }
  if (clock[moment?.unit] >= brakeAt) standStill();
});

/** Until the harness writes to stdin. */
function standStill() {
  brakeAt = Infinity;
  const running = children.filter(({ exitCode, signalCode }) => exitCode === null && signalCode === null);
  send({ type: "braked", children: running.map(({ pid }) => pid) });
  fs.readSync(0, Buffer.alloc(1));
}
