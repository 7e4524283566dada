// Finding one's way in the replay page: clicks, search, links, zoom and legibility.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  SMALL_WINDOW,
  findLowContrastTexts,
  getStates,
  getStep,
  getTexts,
  openReplay,
  pressKeys,
} from "./pages.js";

/** @import { Page } from "playwright-core" */

/** @type {(page: Page, name: string) => import("playwright-core").Locator} */
const locateState = (page, name) => page.locator(`.state:has(> title:text-is("${name}"))`);

/** @param {Page} page */
const getScale = (page) =>
  page.evaluate(() => Number(document.querySelector("svg")?.getScreenCTM()?.a.toFixed(3)));

for (const name of ["enemy", "soldier", "factory"]) {
  test(`in ${name}, a click on each entered state goes to its next visit`, async (t) => {
    const page = await openReplay(t, name);
    /** @type {{states: {name: string}[], steps: number[], scenes: {kind: string, state: number}[][]}} */
    const { states, steps, scenes } = JSON.parse((await page.textContent("#data")) ?? "");
    const visits = states.map(() => /** @type {number[]} */ ([]));
    steps.forEach((scene, step) => {
      for (const { kind, state } of scenes[scene]) {
        if (kind === "entered" || kind === "resumed") visits[state].push(step);
      }
    });
    // The root has no box to click.
    const points = await page.$$eval(".state > text", (titles) =>
      titles.map((title) => title.getBoundingClientRect().toJSON()),
    );
    const enteredIds = [...states.keys()].filter((id) => id > 0 && visits[id].length > 0);
    assert.ok(enteredIds.length >= 10);
    let step = 0;
    for (const id of enteredIds) {
      const expected = visits[id].find((visit) => visit > step) ?? visits[id][0];
      const { x, y, width, height } = points[id];
      await page.mouse.click(x + width / 2, y + height / 2);
      step = await getStep(page);
      assert.equal(step, expected, states[id].name);
    }
  });
}

test("a state that is entered and exited in one step has a visit", async (t) => {
  const page = await openReplay(t, "factory");
  await locateState(page, "PressLoad7").click();
  assert.equal(await page.textContent("#call"), "tick 63");
  assert.ok((await getStates(page, "left")).includes("PressLoad7"));
});

test("search finds a state by keyboard, enlarges it and goes to its visit", async (t) => {
  const page = await openReplay(t, "factory", SMALL_WINDOW);
  await pressKeys(page, "/");
  await page.keyboard.type("weldcheck");
  assert.equal((await getStates(page, "match")).length, 8);
  await pressKeys(page, "ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "Enter");
  assert.deepEqual(await getStates(page, "match.active"), ["WeldCheck4"]);
  assert.equal(await getScale(page), 1);
  const [box, chart] = [
    await locateState(page, "WeldCheck4").boundingBox(),
    await page.locator("#chart").boundingBox(),
  ];
  assert.ok(box && chart && Math.abs(box.x + box.width / 2 - chart.x - chart.width / 2) < 10);

  await pressKeys(page, "/", "f", "f");
  assert.deepEqual(await getTexts(page, "#results li"), ["No state has this in its name"]);
  await pressKeys(page, "Escape", "Home");
  assert.deepEqual([await getStates(page, "match"), await getStep(page)], [[], 0]);
});

test("a lane of many short visits shows an even mix of its states", async (t) => {
  const page = await openReplay(t, "factory");
  await pressKeys(page, "f");
  const shares = await page.$eval("canvas", (canvas) => {
    const pixels = canvas.getContext("2d")?.getImageData(0, 34, canvas.width, 23).data ?? [];
    const colours = new Uint32Array(Uint8Array.from(pixels).buffer);
    return [...Map.groupBy(colours, (colour) => colour).values()].map(
      (group) => group.length / colours.length,
    );
  });
  assert.ok(Math.max(...shares) < 0.07, `${shares}`);
  assert.equal(shares.filter((share) => share > 0.02).length, 24);
});

for (const name of ["enemy", "soldier"]) {
  test(`in ${name}, each label is clearly closest to its own edge`, async (t) => {
    const page = await openReplay(t, name, SMALL_WINDOW);
    const ambiguous = await page.evaluate(() => {
      const wires = [...document.querySelectorAll("path")].filter((path) => path.matches(".wire"));
      /** @type {(wire: SVGPathElement, box: DOMRect) => number} */
      const getDistance = (wire, { x, y, width, height }) =>
        Math.min(
          ...Array.from({ length: wire.getTotalLength() }, (_, length) => {
            const point = wire.getPointAtLength(length);
            const dx = Math.max(x - point.x, 0, point.x - x - width);
            return Math.hypot(dx, Math.max(y - point.y, 0, point.y - y - height));
          }),
        );
      return wires.flatMap((wire) => {
        const label = wire.parentElement?.querySelector("rect")?.getBBox() ?? new DOMRect();
        const limit = getDistance(wire, label) + 4;
        return wires
          .filter((other) => other !== wire && getDistance(other, label) < limit)
          .map((other) => [wire, other].map((path) => path.parentElement?.firstChild?.textContent));
      });
    });
    assert.deepEqual(ambiguous, []);
  });
}

test("a click on the empty area of a parent does nothing", async (t) => {
  const page = await openReplay(t, "enemy");
  await page.fill("#position", "106");
  const box = await locateState(page, "Alive").boundingBox();
  await page.mouse.click((box?.x ?? 0) + 12, (box?.y ?? 0) + 90);
  assert.deepEqual([await getStep(page), await page.textContent("#message")], [106, ""]);
});

test("the keys work after a speed has been picked", async (t) => {
  const page = await openReplay(t, "enemy");
  await page.focus("#speed");
  await pressKeys(page, "ArrowUp", "ArrowRight");
  assert.equal(await getStep(page), 1);
  // Picking the same speed again leaves the focus in the list.
  await page.focus("#speed");
  await pressKeys(page, "End");
  assert.equal(await getStep(page), 211);
  await pressKeys(page, " ");
  assert.deepEqual(
    [await page.textContent("#play"), await page.inputValue("#speed")],
    ["Pause", "0.25"],
  );
});

test("the zoom survives toggling the labels and resizing the window", async (t) => {
  const page = await openReplay(t, "enemy");
  await page.mouse.move(500, 300);
  await page.mouse.wheel(0, -400);
  await page.waitForFunction(() => (document.querySelector("svg")?.getScreenCTM()?.a ?? 0) > 2);
  const scale = await getScale(page);
  await page.uncheck("#labels");
  assert.equal(await getScale(page), scale);
  await page.setViewportSize(SMALL_WINDOW.viewport);
  await page.evaluate(
    () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))),
  );
  assert.equal(await getScale(page), scale);
});

test("a click on a state that never ran says so", async (t) => {
  const page = await openReplay(t, "soldier");
  await locateState(page, "Over").click();
  assert.equal(await page.textContent("#message"), "Over was never entered in this recording.");
  await pressKeys(page, "ArrowRight");
  assert.equal(await page.isVisible("#message"), false);
});

test("the switch of a step is scrolled into view", async (t) => {
  const page = await openReplay(t, "factory", SMALL_WINDOW);
  await pressKeys(page, "ArrowDown");
  const [row, list] = [
    await page.locator("#lines .switch").first().boundingBox(),
    await page.locator("#lines").boundingBox(),
  ];
  assert.ok(row && list && row.y >= list.y && row.y + row.height <= list.y + list.height);
  assert.ok(await page.$eval("#lines", (lines) => lines.scrollTop > 0));
});

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  test(`all text is readable in ${colorScheme} mode`, async (t) => {
    const page = await openReplay(t, "enemy", { colorScheme });
    for (let change = 0; change < 20; change++) {
      await pressKeys(page, "ArrowDown");
      assert.deepEqual(await findLowContrastTexts(page), []);
    }
  });
}

test("a link leads to its step, also in a recording of the last steps", async (t) => {
  const page = await openReplay(t, "last");
  await page.fill("#position", "10");
  await page.click("#link");
  assert.match(page.url(), /#step=136$/);
  await page.reload();
  assert.deepEqual([await getStep(page), await page.textContent("#link")], [10, "step 136 of 200"]);

  await page.goto(page.url().replace("#step=136", "#step=7"));
  await page.getByText("The link names step 7, but the recording has steps 126 to 200.").waitFor();
});
