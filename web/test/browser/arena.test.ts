// These hold at any frame rate. How soon and how steadily a ship moves is measured in virtual time, by ../motion.test.ts
// and examples/arena/motion_test.go.

import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import type { Client } from "tactus-netcode";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import type { Arena } from "../../../examples/arena/web/game.ts";
import { patience } from "./dots.ts";
import { launchChromium, type Program, startGo } from "./harness.ts";

/** The page's own, for the functions that run in it. */
declare const client: Client<Arena>;

let browser: Browser;
const demos = {} as Record<"webtransport" | "websocket", Program>;
let errors: Error[] = [];

const startDemo = (...flags: string[]) => startGo("./cmd/tactus", "demo", "--addr=127.0.0.1:0", "--bots=0", ...flags);

beforeAll(async () => {
  [browser, demos.webtransport] = await Promise.all([launchChromium(), startDemo()]);
  demos.websocket = await startDemo("--no-udp");
});
afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  const thrown = errors;
  errors = [];
  expect(thrown).toEqual([]);
});
afterAll(() => Promise.all([browser?.close(), ...Object.values(demos).map((demo) => demo.stop())]));

async function visit(url: string | URL, options: BrowserContextOptions = {}): Promise<Page> {
  // A small window keeps drawing cheap where there is no graphics card.
  const page = await browser.newPage({ viewport: { width: 660, height: 400 }, ...options });
  page.on("pageerror", (error) => errors.push(error));
  // On a busy machine a WebSocket could win the race, so the pages that are to use WebTransport have none.
  if (new URL(url).port === new URL(demos.webtransport.url).port)
    await page.addInitScript("delete globalThis.WebSocket");
  await page.goto(`${url}`);
  return page;
}

const playing = (page: Page) =>
  page.waitForFunction(() => "client" in globalThis && client.synchronised && client.viewOf("ship", client.entity));

async function join(url: string | URL, options?: BrowserContextOptions): Promise<Page> {
  const page = await visit(url, options);
  await playing(page);
  return page;
}

/** Two pages in a new room at a round trip of 150 ms. The second comes by the address that the first shows. */
async function duel(demo: Program): Promise<[Page, Page]> {
  const ada = await join(new URL("?room=new&link=150ms", demo.url));
  return [ada, await join(ada.url())];
}

const ownShip = (page: Page) => page.evaluate(() => ({ id: client.entity, ...client.viewOf("ship", client.entity)! }));

/** After a click in the footer, the page gives up the focus by a timer. */
const keysAreTheGames = (page: Page) => page.waitForFunction(() => document.activeElement === document.body);

/** Presses a key on a ship at rest, and reports on the frames until one draws it elsewhere. */
async function press(page: Page, key: string) {
  await page.waitForFunction(() => client.stats().inputs > 0);
  const probe = await page.evaluateHandle(() => {
    const { x } = client.viewOf("ship", client.entity)!;
    let newest = 0;
    client.onArrival((snapshot) => {
      newest = Math.max(newest, snapshot.tick);
    });
    const outcome = new Promise<{ overdueFrames: number; acknowledged: boolean }>((resolve) => {
      const onKey = () => {
        const pressed = client.stats();
        let overdueFrames = 0;
        client.onFrame(() => {
          if (client.viewOf("ship", client.entity)!.x !== x) {
            // The key is in the inputs for the ticks after the pacer's, and the server acknowledges one in its tick.
            resolve({ overdueFrames, acknowledged: newest > pressed.pacer.tick });
          }
          // A predicted ship is drawn one tick behind the pacer, so the second input moves it at the latest. A frame
          // that stalled until the server had passed the pacer has nothing to predict.
          const { inputs, pacer } = client.stats();
          if (inputs >= pressed.inputs + 2 && client.since(pacer.tick)! < 0) overdueFrames++;
        });
      };
      addEventListener("keydown", onKey, { once: true });
    });
    return { outcome };
  });
  await page.keyboard.down(key);
  const outcome = await probe.evaluate(({ outcome }) => outcome);
  await page.keyboard.up(key);
  return outcome;
}

/** Flies to and fro until another page has drawn the ship in 30 places, and returns the x of each. */
async function flyPast(pilot: Page, watcher: Page): Promise<number[]> {
  const { id } = await ownShip(pilot);
  const drawn = await watcher.evaluateHandle((id) => {
    const places = new Set<number>();
    client.onFrame(() => {
      const ship = client.viewOf("ship", id);
      if (ship) places.add(ship.x);
    });
    return places;
  }, id);
  while (await drawn.evaluate((places) => places.size < 30)) {
    await pilot.keyboard.press("a", { delay: 500 });
    await pilot.keyboard.press("d", { delay: 300 });
  }
  return drawn.evaluate((places) => [...places]);
}

/** A snapshot gives a ship's x as a multiple of 0.05, so the client has worked out any other. */
const isInterpolated = (x: number) => Math.abs(x - 0.05 * Math.round(x / 0.05)) > 1e-6;

describe.each(["webtransport", "websocket"] as const)("on %s at a round trip of 150 ms", (transport) => {
  test("a key moves the page's own ship at once, and another page draws it between snapshots", async () => {
    const [ada, bob] = await duel(demos[transport]);
    const stats = await ada.evaluate(() => client.stats());
    expect(stats.transport).toBe(transport);
    expect(stats.fallbacks).toBe(transport === "websocket" ? 1 : 0);
    expect(stats.clock.rtt).toBeGreaterThan(145);
    await expect.poll(() => ada.textContent("#readout"), patience).toMatch(new RegExp(transport, "i"));

    expect((await press(ada, "ArrowRight")).overdueFrames).toBe(0);
    expect((await flyPast(ada, bob)).filter(isInterpolated)).not.toEqual([]);
  });
});

test("with the switches off, the page's ship waits for the server and others move in jerks", async () => {
  const [ada, bob] = await duel(demos.webtransport);
  for (const page of [ada, bob]) await page.click("#menu");
  await ada.uncheck("#prediction");
  await bob.uncheck("#interpolation");
  await keysAreTheGames(ada);
  expect((await press(ada, "ArrowRight")).acknowledged).toBe(true);
  expect((await flyPast(ada, bob)).filter(isInterpolated)).toEqual([]);
});

test("two pages join by room code, one shoots the other, and a reload is the same ship with its score", async () => {
  const [ada, bob] = await duel(demos.webtransport);
  const code = await ada.evaluate(() => client.zone);
  expect(new URL(bob.url()).searchParams.get("room")).toBe(code);
  const [shooter, victim] = [await ownShip(ada), await ownShip(bob)];

  await ada.click("#menu");
  await ada.check("#rewind");
  const written = await ada.evaluateHandle(() => {
    const texts = new Set<string>();
    CanvasRenderingContext2D.prototype.fillText = (text) => void texts.add(text);
    return texts;
  });

  // The second ship starts straight to the left of the first, half way down the floor.
  const canvas = (await ada.locator("main canvas").boundingBox())!;
  await ada.mouse.move(canvas.x + 4, canvas.y + canvas.height / 2);
  await ada.mouse.down();
  await bob.waitForSelector("#kills li");
  await ada.mouse.up();
  expect(await bob.textContent("#kills li")).toBe(`${shooter.pilot.name} beam ${victim.pilot.name}`);
  await ada.waitForFunction((texts) => texts.has("server rewound, 0.00 off"), written);

  await ada.reload();
  await playing(ada);
  expect(await ownShip(ada)).toMatchObject({ id: shooter.id, score: 1 });
  await expect.poll(() => ada.textContent("#scores .own b"), patience).toBe("1");

  await ada.click("#menu");
  await Promise.all([ada.waitForURL(/link=lan/), ada.selectOption("#link", "lan")]);
  await playing(ada);
  await ada.waitForFunction(() => client.stats().clock.rtt < 100);
  expect(await ownShip(ada)).toMatchObject({ id: shooter.id, score: 1 });
  expect(await bob.locator("#scores li").count()).toBe(2);
});

test("markup in chat and in a name stays text, and typing does not steer", async () => {
  const [ada, bob] = [await join(demos.webtransport.url), await join(demos.webtransport.url)];
  const markup = "<img src=x onerror=alert(1)> &amp; dad";
  const { x } = await ownShip(ada);
  await ada.click("#menu");
  await keysAreTheGames(ada);
  await ada.fill("#name", "<img src=y>");
  await ada.keyboard.press("Enter");
  await ada.keyboard.press("Enter");
  await ada.keyboard.insertText(markup.slice(0, -1));
  await ada.keyboard.press("d", { delay: 100 });
  await ada.keyboard.press("Enter");
  expect(await bob.textContent("#lines span")).toBe(markup);
  expect(await bob.textContent("#lines bdi")).toBe("<img src=y>");
  await bob.waitForSelector("#scores :text('<img src=y>')");
  expect(await bob.locator("img").count()).toBe(0);
  expect((await ownShip(ada)).x).toBe(x);
});

test("on a phone, a thumb steers and a button dashes", async () => {
  const phone = { viewport: { width: 390, height: 700 }, hasTouch: true, isMobile: true };
  const page = await join(new URL("?room=new", demos.webtransport.url), phone);
  const { x } = await ownShip(page);
  const screen = await page.context().newCDPSession(page);
  await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 120, y: 480 }] });
  await screen.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: 60, y: 480 }] });
  await page.waitForFunction((x) => client.viewOf("ship", client.entity)!.x < x - 50, x);
  await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await page.tap("#dash");
  await page.waitForFunction(() => client.viewOf("ship", client.entity)!.dashAt > 0);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(phone.viewport.width);
});

test("a refusal and a server's going show their reasons", async () => {
  const demo = demos.websocket;
  const reason = (page: Page) => page.locator("#notice:visible #reason").textContent();
  expect(await reason(await visit(new URL("?link=pigeon", demo.url)))).toContain("pigeon");
  const page = await join(demo.url);
  await demo.stop("SIGINT");
  expect(await reason(page)).toContain("shutting down");
});
