import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import type { ConnectOptions, connect } from "../../src/index.ts";
import { bundle, launchChromium, type Program, startGo } from "./harness.ts";

declare const tactus: { connect: typeof connect };

let server: Program;
let browser: Browser;
beforeAll(async () => {
  [server, browser] = await Promise.all([startGo("./internal/tests/twin/testdata/pond"), launchChromium()]);
});
afterAll(() => Promise.all([browser?.close(), server?.stop()]));

async function openPage(): Promise<Page> {
  const context = await browser.newContext();
  onTestFinished(() => context.close());
  await context.addInitScript(await bundle("web/dist/index.js", "tactus"));
  const page = await context.newPage();
  await page.goto(server.url);
  return page;
}

/** Asks for a room, as a page does when it loads, and returns its code once the server has heard from the client. */
const createRoom = (page: Page, options: ConnectOptions = {}) =>
  page.evaluate(async (options) => {
    const client = await tactus.connect("/", { createRoom: true, ...options });
    await client.waitSynchronised();
    return client.zone;
  }, options);

/** Asks for a room from a button: in its handler, or once the browser has listed the click. */
async function createRoomByClick(page: Page, later: boolean): Promise<string> {
  await page.evaluate((later) => {
    const button = document.body.appendChild(document.createElement("button"));
    button.textContent = "New room";
    const listed = new Promise((resolve) => new PerformanceObserver(resolve).observe({ type: "first-input" }));
    button.onclick = async () => {
      if (later) await listed;
      const client = await tactus.connect("/", { createRoom: true });
      document.body.appendChild(document.createElement("output")).textContent = client.zone;
    };
  }, later);
  await page.click("button");
  return page.innerText("output");
}

test("a reload keeps its room, every time", async () => {
  const page = await openPage();
  const room = await createRoom(page);
  for (const _ of [1, 2]) {
    await page.reload();
    expect(await createRoom(page)).toBe(room);
  }
});

test("a link to the same address makes a new room", async () => {
  const page = await openPage();
  const room = await createRoom(page);
  await page.evaluate(() => {
    document.body.innerHTML = '<a href="/">Again</a>';
  });
  await Promise.all([page.waitForEvent("load"), page.click("a")]);
  expect(await createRoom(page)).not.toBe(room);
});

test.each([false, true])("a button in a reloaded page makes a new room (later: %s)", async (later) => {
  const page = await openPage();
  const room = await createRoom(page);
  await page.reload();
  expect(await createRoomByClick(page, later)).not.toBe(room);
});

test("the option resume decides outright", async () => {
  const page = await openPage();
  const first = await createRoom(page);
  await page.reload();
  const second = await createRoom(page, { resume: false });
  expect(second).not.toBe(first);
  await page.goto(server.url);
  expect(await createRoom(page, { resume: true })).toBe(second);
});
