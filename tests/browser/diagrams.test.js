// Mermaid and Graphviz draw every chart in the gallery, and show each name and label as it was written.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { after, test } from "node:test";
import { README_OPTIONS, gallery, graphviz, images, launch, mermaidIn } from "./tools.js";

const browser = await launch();
after(() => browser.close());
const page = await browser.newPage();
const mermaids = [
  ["Mermaid 13", await mermaidIn(await browser.newPage(), "mermaid"), "mmd"],
  ["Mermaid 11", await mermaidIn(await browser.newPage(), "mermaid-11"), "mmd"],
];

const read = (file) => readFileSync(`${gallery}/${file}`, "utf8");
/** Both tools break lines where they like. */
const squeeze = (text) => text.replace(/\s/g, "");

/** The text that a picture shows, and how many elements it has that only a user's markup would make. */
function inspect(svg) {
  return page.evaluate((svg) => {
    document.body.innerHTML = svg;
    const markup = document.body.querySelectorAll(
      "script, img, a, em, strong, code, li, math",
    ).length;
    for (const hidden of document.body.querySelectorAll("style, title")) hidden.remove();
    return { text: document.body.textContent, markup };
  }, svg);
}

const names = readdirSync(gallery)
  .filter((file) => file.endsWith(".texts"))
  .map((file) => file.slice(0, -6));
assert.ok(names.includes("hostile"), "the gallery is empty");

for (const name of names) {
  for (const [tool, render, extension] of [...mermaids, ["Graphviz", graphviz, "dot"]]) {
    test(`${tool} draws ${name} with all its text`, async () => {
      const { text, markup } = await inspect(await render(read(`${name}.${extension}`)));
      const missing = read(`${name}.texts`)
        .split("\0")
        .filter((part) => !squeeze(text).includes(squeeze(part)));
      assert.deepEqual({ missing, markup }, { missing: [], markup: 0 });
    });
  }
}

for (const [tool, render] of mermaids) {
  for (const [name, firstState] of [
    ["too_deep", "Level1"],
    ["too_long", "Room0"],
  ]) {
    test(`${tool} draws a part of ${name}, and points to DOT`, async () => {
      const { text } = await inspect(await render(read(`${name}.mmd`)));
      assert.match(squeeze(text), /\d+of\d+statesandtheiredgesareleftout.*DOT/);
      assert.ok(text.includes(firstState));
    });
  }
}

test("the README's picture was drawn from its source", async () => {
  const fresh = graphviz(readFileSync(`${images}/readme.dot`, "utf8"), ...README_OPTIONS);
  // Coordinates depend on the fonts at hand, so compare the nodes, the edges and the words.
  const parts = (svg) => svg.match(/(?<=>)[^<>]+(?=<\/(title|text)>)/g).sort();
  assert.deepEqual(parts(readFileSync(`${images}/readme.svg`, "utf8")), parts(fresh));
});
