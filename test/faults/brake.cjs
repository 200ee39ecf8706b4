// Loaded into the CLI with --require. It counts promise continuations as steps, and holds the process still at a chosen
// one, so that where a fault lands does not depend on the machine's speed.
const { subscribe } = require("node:diagnostics_channel");
const fs = require("node:fs");
const { promiseHooks } = require("node:v8");

const moment = JSON.parse(process.env.BRAKE_AT ?? "null");
const send = process.send.bind(process);
const children = [];
let steps = 0;
let brakeAt;

// What the CLI forks runs free.
process.execArgv = [];
subscribe("child_process", ({ process: child }) => children.push(child));

process.send = (message, ...rest) => {
  if (message.type === "task-started" && `${message.key.table} ${message.task.step}` === moment?.task) {
    brakeAt ??= steps + 1 + moment.steps;
  }
  return send({ ...message, steps }, ...rest);
};

promiseHooks.onBefore(() => {
  if (++steps !== brakeAt) return;
  const running = children.filter(({ exitCode, signalCode }) => exitCode === null && signalCode === null);
  send({ type: "braked", children: running.map(({ pid }) => pid) });
  fs.readSync(0, Buffer.alloc(1));
});
