// Opening and reading the replay page and the inspector, in one browser for each test file.

import assert from "node:assert/strict";
import { after } from "node:test";
import { gallery, launch } from "./tools.js";

/** @import { BrowserContextOptions, Page } from "playwright-core" */

export const browser = await launch();
after(() => browser.close());

export const SMALL_WINDOW = { viewport: { width: 1024, height: 700 } };

/**
 * Opens a page of the gallery offline. The test fails if the page logs or requests anything.
 * @param {import("node:test").TestContext} t
 * @param {string} name
 * @param {BrowserContextOptions} [options]
 */
export async function openReplay(t, name, options) {
  const viewport = { width: 1440, height: 860 };
  const page = await browser.newPage({ viewport, offline: true, ...options });
  const url = new URL(`file://${gallery}/${name}.html`).href;
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => errors.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || errors.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(url);
  return page;
}

/** @type {(page: Page, selector: string) => Promise<string[]>} */
export const getTexts = (page, selector) => page.locator(selector).allTextContents();

/** @type {(page: Page, className: string) => Promise<string[]>} */
export const getStates = (page, className) => getTexts(page, `.state.${className} > title`);

/** @param {Page} page */
export const getStep = async (page) => Number(await page.inputValue("#position"));

/** @type {(page: Page, ...keys: string[]) => Promise<void>} */
export async function pressKeys(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/**
 * Returns the texts whose contrast with their background is below 4.5, the minimum of WCAG 2 AA.
 * @param {Page} page
 */
export function findLowContrastTexts(page) {
  return page.evaluate(() => {
    const canvas = new OffscreenCanvas(1, 1);
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
      canvas.getContext("2d", { willReadFrequently: true })
    );
    /** Paints `colours` over each other, and returns the luminance. @param {string[]} colours */
    const computeLuminance = (colours) => {
      for (const colour of colours) {
        context.fillStyle = colour;
        context.fillRect(0, 0, 1, 1);
      }
      const [red, green, blue] = Array.from(context.getImageData(0, 0, 1, 1).data, (byte) =>
        byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
      );
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    };
    /** @param {Element} element */
    const computeContrast = (element) => {
      /** @type {string[]} */
      const backgrounds = [];
      let opacity = 1;
      for (
        let outer = /** @type {Element | null} */ (element);
        outer;
        outer = outer.parentElement
      ) {
        backgrounds.unshift(getComputedStyle(outer).backgroundColor);
        opacity *= Number(getComputedStyle(outer).opacity);
      }
      const isInChart = element instanceof SVGTextElement;
      if (isInChart) {
        const { x, y } = element.getBBox();
        const boxes = /** @type {NodeListOf<SVGRectElement>} */ (
          document.querySelectorAll(".state:not(.frameless) > rect:first-child")
        );
        const box = [...boxes].findLast((box) => box.isPointInFill({ x, y }));
        if (box) backgrounds.push(getComputedStyle(box).fill);
      }
      const colour = getComputedStyle(element)[isInChart ? "fill" : "color"];
      const layers = [backgrounds, [...backgrounds, `rgb(from ${colour} r g b / ${opacity})`]];
      const [low, high] = layers.map(computeLuminance).sort((a, b) => a - b);
      return (high + 0.05) / (low + 0.05);
    };
    return [...document.querySelectorAll("body :not(title, script, option, :disabled)")]
      .filter((element) => element.checkVisibility())
      .filter(({ childNodes }) => [...childNodes].some((node) => node.nodeValue?.trim()))
      .map((element) => ({ text: element.textContent, contrast: computeContrast(element) }))
      .filter(({ contrast }) => contrast < 4.5);
  });
}
