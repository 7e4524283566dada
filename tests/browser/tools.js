// The real programs that read what the library writes: Chromium, Mermaid and Graphviz.

import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/** @param {string} path */
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export const targetDirectory = process.env.CARGO_TARGET_DIR ?? here("../../target");
/** The folder that `tests/tools/gallery.rs` fills. */
export const gallery = `${targetDirectory}/tmp/gallery`;
export const images = here("../../docs/images");

/**
 * What a program prints. A warning counts as a failure.
 * @param {string} program
 * @param {string[]} args
 * @param {string} [input]
 */
function output(program, args, input) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { input, encoding: "utf8" });
  if (status !== 0 || stderr)
    throw new Error(`${program} ${args.join(" ")} failed: ${error ?? stderr}`);
  return stdout;
}

/** Starts the browser that `CHROMIUM` names, or else the `chromium` on the path. */
export function launch() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? output("which", ["chromium"]).trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });
}

/** @type {(source: string, ...options: string[]) => string} */
export const graphviz = (source, ...options) => output("dot", ["-Tsvg", ...options], source);

/** The README has more room across than down. */
export const README_OPTIONS = ["-Grankdir=LR"];

/**
 * Loads a Mermaid package into `page`, and returns a function from its source to SVG.
 * @param {import("playwright-core").Page} page
 * @param {string} packageName
 * @returns {Promise<(source: string) => Promise<string>>}
 */
export async function mermaidIn(page, packageName) {
  await page.addScriptTag({ path: here(`node_modules/${packageName}/dist/mermaid.min.js`) });
  let count = 0;
  return (source) =>
    page.evaluate(
      async ([id, source]) => (await Reflect.get(window, "mermaid").render(id, source)).svg,
      [`diagram${count++}`, source],
    );
}
