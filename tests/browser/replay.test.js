// The replay page, used as a person would use it.

import assert from "node:assert/strict";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { test } from "node:test";
import { getStates, getStep, getTexts, openReplay, pressKeys } from "./pages.js";
import { gallery } from "./tools.js";

test("keys move by step, by tick, by change and to the ends", async (t) => {
  const page = await openReplay(t, "enemy");
  assert.deepEqual(await getStates(page, "active"), ["Alive", "Patrol", "Idle"]);
  await pressKeys(page, "ArrowLeft", "ArrowRight");
  assert.deepEqual(
    [await getStep(page), await page.textContent("#call")],
    [1, "trigger FixedUpdate"],
  );
  await pressKeys(page, "Shift+ArrowRight", "Shift+ArrowRight");
  assert.equal(await page.textContent("#call"), "tick 2");

  await pressKeys(page, "ArrowDown", "ArrowDown");
  assert.deepEqual(await getTexts(page, "#lines .switch"), ["Walk -> Combat (when sees player)"]);
  assert.deepEqual((await getTexts(page, "#lines .phase")).slice(-4), [
    "WalkExit",
    "PatrolExit",
    "CombatEnter",
    "ChaseEnter",
  ]);
  assert.deepEqual(await getTexts(page, ".edge.taken > title"), [
    "Patrol → Combat: when sees player",
  ]);
  assert.deepEqual(await getStates(page, "left"), ["Patrol", "Walk"]);

  await pressKeys(page, "ArrowUp");
  assert.deepEqual(await getStates(page, "active"), ["Alive", "Patrol", "Walk"]);
  await pressKeys(page, "End", "ArrowRight");
  assert.deepEqual(await getStates(page, "active"), ["Dead"]);
  await pressKeys(page, "Home");
  assert.equal(await getStep(page), 0);
});

test("a click on a state or a change goes there, and shows pushes and vetoes", async (t) => {
  const page = await openReplay(t, "enemy");
  await page.locator(".state", { hasText: "Stunned" }).click();
  assert.equal(await page.textContent("#call"), "send Hit { damage: 25 }");
  assert.deepEqual(await getStates(page, "suspended"), ["Combat", "Attack", "Windup"]);
  await page.locator("#changes .vetoed").first().click();
  assert.deepEqual(await getTexts(page, "#lines .vetoed"), [
    "Strike vetoes Stunned (on Hit, push)",
  ]);
  assert.deepEqual(await getStates(page, "refuser"), ["Strike"]);
});

test("an ignored event says so, and each region has a lane", async (t) => {
  const page = await openReplay(t, "soldier");
  assert.deepEqual(await getTexts(page, "#lane-names li"), ["Machine", "Legs", "Arms"]);
  await page.locator("#changes .ignored").first().click();
  assert.match(await page.textContent("#lines .ignored"), /^"\w+" ignored$/);
});

test("the mouse scrubs and zooms the timeline, and zooms and pans the chart", async (t) => {
  const page = await openReplay(t, "enemy");
  const { x, y, width } = await page.locator("#timeline").boundingBox();
  await page.mouse.move(x + 5, y + 40);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.502, y + 40, { steps: 4 });
  await page.mouse.up();
  assert.equal(await getStep(page), 106);
  await page.mouse.wheel(0, -2000);
  await page.mouse.click(x + 5, y + 40);
  assert.equal(await getStep(page), 101);

  const view = async () => (await page.getAttribute("#chart", "viewBox")).split(" ").map(Number);
  const whole = await view();
  await page.mouse.move(500, 300);
  await page.mouse.wheel(0, -300);
  await page.mouse.down();
  const zoomed = await view();
  await page.mouse.move(400, 300, { steps: 4 });
  await page.mouse.up();
  assert.ok(zoomed[2] < whole[2] && (await view())[0] > zoomed[0]);
  assert.equal(await getStep(page), 101);
  await page.click("#fit");
  assert.deepEqual(await view(), whole);
});

test("playing follows the machine's clock, pauses, and stops at the end", async (t) => {
  const page = await openReplay(t, "enemy");
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(60_000);
  await pressKeys(page, " ");
  await page.clock.runFor(2100);
  await pressKeys(page, " ");
  await page.clock.runFor(1000);
  assert.match(await page.textContent("#when"), /2\.000 s$/);
  await page.selectOption("#speed", "16");
  await page.click("#play");
  await page.clock.runFor(1000);
  assert.deepEqual(
    [await getStates(page, "active"), await page.textContent("#play")],
    [["Dead"], "Play"],
  );
});

for (const [name, what] of [
  ["soldier", "a whole run"],
  ["last", "the last steps"],
  ["late", "a late recorder"],
]) {
  test(`in ${what}, the lit states are those that the machine reported at each step`, async (t) => {
    const page = await openReplay(t, name);
    const { shown, reported } = await page.evaluate(() => {
      const lit = (look) =>
        [...document.querySelectorAll(`.state.${look} > title`)].map((title) => title.textContent);
      const [shown, reported] = [[], []];
      for (let step = 0; step <= document.getElementById("position").max; step++) {
        shown.push([lit("active"), lit("suspended")]);
        reported.push(JSON.parse(document.querySelector("#lines .note").textContent));
        document.getElementById("next").click();
      }
      return { shown, reported };
    });
    assert.ok(reported.some(([, suspended]) => suspended.length > 0));
    assert.deepEqual(shown, reported);
  });
}

test("hostile names stay text", async (t) => {
  const page = await openReplay(t, "hostile");
  const title = "</script><script>window.hacked=1</script>";
  assert.deepEqual([await page.title(), await page.textContent("h1")], [title, title]);
  const expected = readFileSync(`${gallery}/hostile.texts`, "utf8").split("\0").slice(0, 48);
  const names = (await getTexts(page, ".state > title")).slice(1);
  assert.deepEqual(
    names.map((name) => name.replace(/[\0\x07]/g, "\ufffd")),
    expected,
  );
  for (let step = 0; step < 48; step++) await pressKeys(page, "ArrowRight");
  assert.deepEqual(
    [await page.locator("script, img").count(), await page.evaluate("window.hacked")],
    [2, undefined],
  );
});

test("an empty recording says so", async (t) => {
  const page = await openReplay(t, "empty");
  await pressKeys(page, "ArrowRight", "ArrowDown", " ", "End", "+", "f");
  assert.deepEqual(
    [await page.textContent("#call"), await getStates(page, "active")],
    ["Nothing was recorded", []],
  );
});

for (const file of readdirSync(gallery).filter((file) => file.endsWith(".html"))) {
  test(`in ${file}, no label hides a state or another label`, async (t) => {
    const page = await openReplay(t, file.slice(0, -5));
    await page.check("#labels");
    const overlaps = await page.evaluate(() => {
      const shapes = document.querySelectorAll(
        ".state:not(.parent) > rect:first-child, .parent > text, .label rect",
      );
      const boxes = [...shapes].map((shape) =>
        Object.assign(shape.getBBox(), { text: shape.parentNode.textContent }),
      );
      const depth = (a, b, at, size) =>
        Math.min(a[at] + a[size], b[at] + b[size]) - Math.max(a[at], b[at]);
      const overlap = (a, b) => depth(a, b, "x", "width") > 3 && depth(a, b, "y", "height") > 3;
      return boxes.flatMap((a, index) =>
        boxes
          .slice(0, index)
          .filter((b) => overlap(a, b))
          .map((b) => [a.text, b.text]),
      );
    });
    assert.deepEqual(overlaps, []);
  });
}

test("100 states are legible, and 100,000 ticks scrub quickly", async (t) => {
  const page = await openReplay(t, "factory");
  assert.match(await page.textContent("#summary"), /^100 states .* 100,000 of them ticks$/);
  await pressKeys(page, "f");
  const figures = await page.evaluate(async () => {
    const slider = document.getElementById("position");
    const [work, frames] = [[], []];
    for (let seek = 1; seek <= 200; seek++) {
      const start = performance.now();
      slider.value = (seek * 7919) % 100_000;
      slider.dispatchEvent(new Event("input"));
      work.push(performance.now() - start);
      await new Promise(requestAnimationFrame);
      frames.push(performance.now() - start);
    }
    const median = (times) => times.sort((a, b) => a - b)[times.length / 2];
    return {
      loadMs: performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd,
      seekMs: median(work),
      frameMs: median(frames),
      fontPx: 13 * document.getElementById("chart").getScreenCTM().a,
    };
  });
  t.diagnostic(JSON.stringify({ ...figures, bytes: statSync(`${gallery}/factory.html`).size }));
  assert.ok(figures.fontPx >= 8);
  // Generous, since other jobs may share the machine. Work that grew with the run would take far longer.
  assert.ok(figures.seekMs < 50);
});
