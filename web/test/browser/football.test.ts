// These hold at any frame rate. The rules and the bots are tested in virtual time, in examples/football.

import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import type { Client } from "tactus-netcode";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import type { Football } from "../../../examples/football/web/game.ts";
import { patience } from "./dots.ts";
import { launchChromium, type Program, startGo } from "./harness.ts";
import { forbidStorage, offScreen } from "./phone.ts";

/** The page's own, for the functions that run in it. */
declare const client: Client<Football>;

let browser: Browser;
let demo: Program;
const errors: Error[] = [];

beforeAll(async () => {
  // With no bots, nobody else touches the ball.
  const started = startGo("./cmd/tactus", "demo", "--game=football", "--addr=127.0.0.1:0", "--bots=0");
  [browser, demo] = await Promise.all([launchChromium(), started]);
});
afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  expect(errors.splice(0)).toEqual([]);
});
afterAll(() => Promise.all([browser?.close(), demo?.stop()]));

async function visit(url: string | URL, options: BrowserContextOptions): Promise<Page> {
  const page = await browser.newPage(options);
  page.on("pageerror", (error) => errors.push(error));
  await page.addInitScript(forbidStorage);
  await page.goto(`${url}`);
  return page;
}

const shows = (page: Page, id: string, text: string) =>
  expect.poll(() => page.textContent(`#${id}`), patience).toContain(text);

test("two pages with no storage meet and play, one by keys and one by touch, and one scores", async () => {
  const front = new URL("?menu&link=150ms", demo.url);
  const ada = await visit(front, { viewport: { width: 568, height: 280 } });
  const bob = await visit(front, { viewport: { width: 390, height: 660 }, hasTouch: true, isMobile: true });

  // The first to come would be blue, had he not picked.
  await bob.tap("[name=team][value=orange]");
  await bob.tap("#play");
  await shows(bob, "hint", "You are orange");
  await ada.fill("#name", "<i>Ada</i>");
  await shows(ada, "rooms", "Blue v Guest 1");
  expect(await offScreen(ada)).toEqual([]);
  await ada.click("#rooms .join");
  await shows(ada, "hint", "You are blue");
  for (const page of [ada, bob]) expect(await offScreen(page)).toEqual([]);

  // A banner lasts for seconds, which a busy machine may miss, so the page keeps all that it has shown.
  const banners = await bob.evaluateHandle(() => {
    const shown = new Set<string>();
    client.onFrame(() => shown.add(document.getElementById("byline")!.textContent!));
    return shown;
  });
  const goals = await ada.evaluateHandle(() => {
    const heard: object[] = [];
    client.on("goal", (goal, { predicted }) => heard.push({ ...goal, predicted }));
    return heard;
  });

  await bob.waitForFunction(() => [...client.view("disc").values()].some((disc) => disc.name === "<i>Ada</i>"));

  // Bob's pitch is turned, so a thumb that goes right takes him to the top of Ada's, and out of her way.
  const touch = await bob.context().newCDPSession(bob);
  await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 60, y: 590 }] });
  await touch.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: 140, y: 590 }] });
  await ada.waitForFunction(() => [...client.view("disc").values()].some((disc) => disc.body.pos.y < -200));

  await ada.keyboard.down("Space");
  await ada.keyboard.down("ArrowRight");
  const goal = { team: 0, scorer: "<i>Ada</i>", predicted: false };
  await expect.poll(() => goals.evaluate((heard) => heard[0]), patience).toEqual(goal);
  await ada.keyboard.up("ArrowRight");
  await expect.poll(() => banners.evaluate((shown) => [...shown]), patience).toContain("<i>Ada</i> scores for Blue");
  for (const page of [ada, bob]) {
    await expect.poll(async () => Number(await page.textContent("#blue")), patience).toBeGreaterThan(0);
    await shows(page, "orange", "0");
  }

  // The switch puts the whole world back on the render clock.
  await ada.waitForFunction(() => client.predictedTime()! > client.renderTime()!);
  await ada.click("#more");
  await ada.uncheck("#prediction");
  await ada.waitForFunction(() => client.predictedTime() === client.renderTime());

  // Bob leaves his seat, and comes back to watch.
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await bob.tap("#menu");
  await shows(bob, "rooms", "<i>Ada</i> v Orange");
  expect(await offScreen(bob)).toEqual([]);
  await bob.tap("#rooms .watch");
  await shows(bob, "hint", "You are watching");
  expect(await bob.isVisible("#kick")).toBe(false);
});
