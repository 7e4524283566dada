// The live inspector, on the running example.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { gallery } from "./tools.js";
import { startExample } from "./inspector_example.js";
import {
  SMALL_WINDOW,
  browser,
  findLowContrastTexts,
  getStates,
  getTexts,
  openReplay,
  pressKeys,
} from "./pages.js";

/** @import { BrowserContextOptions, Page } from "playwright-core" */

/**
 * Starts the example and opens its page. The test fails if the page throws.
 * @param {import("node:test").TestContext} t
 * @param {BrowserContextOptions} [options]
 */
async function openInspector(t, options) {
  const [example, page] = [
    await startExample(),
    await browser.newPage({ ...SMALL_WINDOW, ...options }),
  ];
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(`${error.stack}`));
  t.after(async () => {
    await Promise.all([page.close(), example.stop()]);
    assert.deepEqual(errors, []);
  });
  // An enemy's story repeats every 600 frames, which take far more than 12 seconds on a busy computer.
  page.setDefaultTimeout(120_000);
  await page.goto(example.url);
  return { example, page };
}

/** @type {(page: Page, selector: string, text: string | RegExp) => Promise<void>} */
const waitForText = (page, selector, text) =>
  page.locator(selector, { hasText: text }).first().waitFor({ state: "attached" });

/** @type {(page: Page, rowName: string, title?: string) => Promise<void>} */
async function follow(page, rowName, title = rowName) {
  await page.click(`#rows button[title="${rowName}"]`);
  await waitForText(page, "h1", title);
  await waitForText(page, "#link", "step");
}

/** @type {(page: Page, label: string, hitText: string) => Promise<void>} */
async function breakAt(page, label, hitText) {
  await page.selectOption("#add-breakpoint", { label });
  await waitForText(page, "#status", `Breakpoint: ${hitText}`);
}

/** @param {Page} page */
const getTickNumber = async (page) => Number((await page.textContent("#call"))?.replace(/\D/g, ""));

/** @type {(page: Page, count: number) => Promise<void>} */
async function waitForPolls(page, count) {
  for (let index = 0; index < count; index++) await page.waitForResponse("**/poll");
}

test("the list is searched by name and by active state, and counts a crowd", async (t) => {
  const { page } = await openInspector(t);
  await waitForText(page, "#rows .heading", "Villagers300");
  assert.deepEqual(await getTexts(page, "#rows .machine :first-child"), ["Goblin", "Orc", "Troll"]);
  const [work, gather, carry, sleep] = (await getTexts(page, ".crowd-state :last-child")).map(
    Number,
  );
  assert.deepEqual([gather + carry, work + sleep], [work, 300]);

  await page.fill("#query", "ORC");
  await waitForPolls(page, 3);
  assert.deepEqual(await getTexts(page, "#rows button :first-child"), ["Orc"]);
  await page.fill("#query", "alive");
  await waitForPolls(page, 3);
  assert.deepEqual(await getTexts(page, "#rows button :first-child"), ["Goblin", "Orc", "Troll"]);
});

test("an agent is followed to a breakpoint, stepped, explained and resumed", async (t) => {
  const { page } = await openInspector(t);
  await follow(page, "Gather", "Villagers: agent");
  await breakAt(page, "Enter Carry", "Carry entered");
  assert.deepEqual(await getStates(page, "active"), ["Work", "Carry"]);
  assert.deepEqual(await getStates(page, "badged"), ["Carry"]);
  assert.match(
    (await getTexts(page, "#considered .taken")).join(),
    /^Gather → Carry when inspect.rs:\d+ taken$/,
  );

  const tick = await getTickNumber(page);
  for (const [count, delay] of [
    [1, "980ms"],
    [2, "960ms"],
  ]) {
    await page.click("#step-frame");
    await waitForText(page, "#considered .due_in", `Carry → Gather after 1s due in ${delay}`);
    await waitForPolls(page, 3);
    assert.deepEqual(
      [await getTickNumber(page), await page.textContent("#status")],
      [tick + Number(count), "Paused"],
    );
  }
  await page.getByLabel("Remove Enter Carry").click();
  await page.click("#toggle-pause");
  await waitForText(page, "#changes .switch", "Carry -> Gather");
  assert.equal(await page.textContent("#status"), "Live");
});

test("the page says why an edge did not fire", async (t) => {
  const { page } = await openInspector(t);
  await follow(page, "Goblin");
  await breakAt(page, "Alive: on Hit", "Alive (on Hit): taken");
  assert.equal(await page.textContent("#call"), "send Hit { damage: 25 }");
  assert.deepEqual(await getTexts(page, "#considered li"), [
    "Alive → Stunned on Hit, push vetoed by Strike",
    "Alive on Hit taken",
  ]);
  await pressKeys(page, "ArrowLeft");
  assert.ok(
    (await getTexts(page, "#considered li")).includes("Combat → Flee when wounded guard is false"),
  );
});

test("the view stays at an earlier step while the program runs, and returns to now", async (t) => {
  const { page } = await openInspector(t);
  await follow(page, "Orc");
  await waitForPolls(page, 3);
  await pressKeys(page, "Home");
  await waitForText(page, "#status", /\d{3} steps behind/);
  assert.match((await page.textContent("#link")) ?? "", /^step 1 of \d\d$|^step 1 of \d{3}$/);
  await page.click("#now");
  await waitForText(page, "#status", "Live");
  await waitForText(page, "#link", /step (\d{3,}) of \1/);
});

test("a reloaded chart is drawn with the agent's states", async (t) => {
  const { example, page } = await openInspector(t);
  await follow(page, "Gather", "Villagers: agent");
  await page.selectOption("#add-breakpoint", { label: "Leave Sleep" });
  example.reloadChart();
  await waitForText(page, ".state > title", "Tavern");
  await waitForText(page, ".crowd-state", "Tavern");
  assert.notDeepEqual(await getStates(page, "active"), []);
  assert.deepEqual(await getStates(page, "badged"), ["Sleep"]);
  await waitForText(page, "#status", "Breakpoint: Sleep exited");
  assert.deepEqual(await getStates(page, "active"), ["Tavern"]);
});

test("after a restart the page reconnects, with its machine and breakpoints", async (t) => {
  const { example, page } = await openInspector(t);
  await follow(page, "Goblin");
  await breakAt(page, "Enter Recover", "Recover entered");
  await example.stop();
  await waitForText(page, "#status", "Disconnected");

  const downloading = page.waitForEvent("download");
  await page.click("#download");
  await (await downloading).saveAs(`${gallery}/../downloads/goblin.html`);
  const replay = await openReplay(t, "../downloads/goblin");
  await pressKeys(replay, "End");
  for (const selector of ["h1", "#link", ".state.active > title", "#considered li"]) {
    assert.deepEqual(await getTexts(replay, selector), await getTexts(page, selector));
  }

  const restarted = await startExample(new URL(example.url).port);
  t.after(restarted.stop);
  await waitForText(page, "#status", "Breakpoint: Recover entered");
  assert.deepEqual(
    [await page.textContent("h1"), await getTexts(page, "#breakpoints span")],
    ["Goblin", ["Enter Recover"]],
  );
});

test("another page can neither read the inspector nor pause the program", async (t) => {
  const { example, page } = await openInspector(t);
  const server = createServer((_, response) => response.end("another page")).listen(0, "127.0.0.1");
  await once(server, "listening");
  const other = await browser.newPage();
  t.after(() => other.close().then(() => server.close()));
  await other.goto(
    `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/`,
  );
  const results = await other.evaluate(async (url) => {
    const post = { method: "POST", body: '{"kind":"pause"}' };
    const results = await Promise.allSettled([
      fetch(url),
      fetch(`${url}command`, { ...post, headers: { "Content-Type": "application/json" } }),
      fetch(`${url}command`, { ...post, mode: "no-cors" }),
    ]);
    return results.map((result) => (result.status === "fulfilled" ? result.value.type : "refused"));
  }, example.url);
  assert.deepEqual(results, ["refused", "refused", "opaque"]);
  await waitForPolls(page, 3);
  assert.equal(await page.textContent("#status"), "Live");
});

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  test(`all text is readable in ${colorScheme} mode, and the page fits 1024×700`, async (t) => {
    const { page } = await openInspector(t, { colorScheme });
    await follow(page, "Goblin");
    await breakAt(page, "Leave Windup", "Windup");
    assert.deepEqual(await findLowContrastTexts(page), []);
    const size = await page.$eval("html", (html) => [html.scrollWidth, html.scrollHeight]);
    assert.deepEqual(size, [1024, 700]);
  });
}
