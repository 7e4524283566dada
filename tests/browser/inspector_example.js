// Runs `examples/inspect.rs`, which `npm test` has built.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { targetDirectory } from "./tools.js";

/**
 * Starts the example on `port`, or on a free one, and returns once it has printed its URL.
 * @param {string} port
 */
export async function startExample(port = "0") {
  const child = spawn(`${targetDirectory}/debug/examples/inspect`, ["--port", port], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  process.on("exit", () => child.kill());
  const exited = once(child, "exit");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const url = /http:\/\/127\.0\.0\.1:\d+\//.exec((await lines.next()).value ?? "")?.[0];
  if (!url) throw new Error("the example has printed no URL");
  return {
    url,
    reloadChart: () => child.stdin.write("\n"),
    stop: async () => {
      child.kill();
      await exited;
    },
  };
}
