// Redraws the pictures in docs/images.

import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { startExample } from "./inspector_example.js";
import { README_OPTIONS, gallery, graphviz, images, launch } from "./tools.js";

const source = (name) => readFileSync(`${gallery}/${name}.dot`, "utf8");
copyFileSync(`${gallery}/readme.dot`, `${images}/readme.dot`);
writeFileSync(`${images}/readme.svg`, graphviz(source("readme"), ...README_OPTIONS));
writeFileSync(`${images}/diagram.svg`, graphviz(source("soldier")));

const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1360, height: 780 } });
await page.goto(`file://${gallery}/enemy.html`);
while (!(await page.locator("#lines .vetoed").count())) await page.keyboard.press("ArrowDown");
await page.screenshot({ path: `${images}/replay.png` });

const example = await startExample();
await page.setViewportSize({ width: 1180, height: 720 });
await page.goto(example.url);
await page.click('#rows button[title="Goblin"]');
await page.selectOption("#add-breakpoint", { label: "Alive: on Hit" });
await page.locator("#status.hit").waitFor();
await page.screenshot({ path: `${images}/inspector.png` });
await example.stop();
await browser.close();
