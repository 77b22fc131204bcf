// These hold at any frame rate. How soon and how steadily a ship moves is measured in virtual time, by ../motion.test.ts
// and examples/arena/motion_test.go.

import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import type { Client } from "tactus-netcode";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import type { Arena } from "../../../examples/arena/web/game.ts";
import { buildDemo, type Demos } from "./demo.ts";
import { patience } from "./dots.ts";
import { launchChromium, type Program } from "./harness.ts";
import { forbidStorage, offScreen } from "./phone.ts";

/** The page's own, for the functions that run in it. */
declare const client: Client<Arena>;

let browser: Browser;
let command: Demos;
const demos = {} as Record<"webtransport" | "websocket", Program>;
let errors: Error[] = [];

beforeAll(async () => {
  [browser, command] = await Promise.all([launchChromium(), buildDemo()]);
  demos.webtransport = await command.start("--addr=127.0.0.1:0", "--bots=0");
  demos.websocket = await command.start("--addr=127.0.0.1:0", "--bots=0", "--no-udp");
});
afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  const thrown = errors;
  errors = [];
  expect(thrown).toEqual([]);
});
afterAll(() => Promise.all([browser?.close(), command?.close()]));

async function visit(url: string | URL, options: BrowserContextOptions = {}): Promise<Page> {
  // A small window keeps drawing cheap where there is no graphics card.
  const page = await browser.newPage({ viewport: { width: 660, height: 400 }, ...options });
  page.on("pageerror", (error) => errors.push(error));
  // On a busy machine a WebSocket could win the race, so the pages that are to use WebTransport have none.
  if (new URL(url).port === new URL(demos.webtransport.url).port)
    await page.addInitScript("delete globalThis.WebSocket");
  // The phones also stand for the browsers that block storage.
  if (options.isMobile) await page.addInitScript(forbidStorage);
  await page.goto(`${url}`);
  return page;
}

const playing = (page: Page) =>
  page.waitForFunction(
    () => "client" in globalThis && !client.error && client.synchronised && client.viewOf("ship", client.entity),
  );

async function join(url: string | URL, options?: BrowserContextOptions): Promise<Page> {
  const page = await visit(url, options);
  await playing(page);
  return page;
}

/** Types a name on the front page, and presses Play by the keyboard. */
async function playAs(name: string, demo: Program): Promise<Page> {
  const page = await visit(new URL("?menu", demo.url));
  await page.fill("#name", name);
  await page.keyboard.press("Enter");
  await playing(page);
  return page;
}

/** Waits for a notice that the game has ended, and returns its reason. */
const ending = (page: Page) => page.locator("#notice:has(#ways:visible) #reason").textContent();

/** Two pages in a new room at a round trip of 150 ms. The second comes by the first one's address, and a full stop. */
async function duel(demo: Program): Promise<[Page, Page]> {
  const ada = await join(new URL("?link=150ms&room=new", demo.url));
  return [ada, await join(`${ada.url()}.`)];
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
  for (const page of [ada, bob]) await page.click("#more");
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

  await ada.click("#more");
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

  await ada.click("#more");
  await Promise.all([ada.waitForEvent("load"), ada.selectOption("#link", "lan")]);
  await playing(ada);
  await ada.waitForFunction(() => client.stats().clock.rtt < 100);
  expect(await ownShip(ada)).toMatchObject({ id: shooter.id, score: 1 });
  expect(await bob.locator("#scores li").count()).toBe(2);
  expect(await ada.isChecked("#rewind")).toBe(true);
});

test("two pages press Play and meet, a third finds them in the list and watches, and markup stays text", async () => {
  const eve = await visit(new URL("?menu", demos.webtransport.url));
  // The rooms of the tests before this one are private.
  await eve.waitForSelector("#rooms-note:has-text('No rooms yet')");
  const names = ["<img src=y>", "Bob"];
  const [ada, bob] = [await playAs(names[0], demos.webtransport), await playAs(names[1], demos.webtransport)];
  await expect.poll(() => eve.locator("#rooms .who bdi").allTextContents(), patience).toEqual(names);
  await eve.click("#rooms .watch");
  for (const page of [ada, bob, eve]) {
    await expect.poll(() => page.locator("#scores bdi").allTextContents(), patience).toEqual(names);
  }
  expect(await eve.evaluate(() => client.entity)).toBe(0);
  await eve.click("#menu");
  await eve.waitForSelector("#rooms .facts:has-text('2/10')");
  expect(await eve.evaluate(() => client.status)).toBe("closed");

  // Typing does not steer.
  const markup = "<img src=x onerror=alert(1)> &amp; dad";
  const { x } = await ownShip(ada);
  await keysAreTheGames(ada);
  await ada.keyboard.press("Enter");
  await ada.keyboard.insertText(markup.slice(0, -1));
  await ada.keyboard.press("d", { delay: 100 });
  await ada.keyboard.press("Enter");
  expect(await bob.textContent("#lines span")).toBe(markup);
  expect(await bob.textContent("#lines bdi")).toBe("<img src=y>");
  for (const page of [bob, eve]) expect(await page.locator("img").count()).toBe(0);
  expect((await ownShip(ada)).x).toBe(x);
});

test("a phone with no storage gets past a wrong code, is told how to play, and steers by thumb", async () => {
  const phone = { viewport: { width: 390, height: 700 }, hasTouch: true, isMobile: true };
  const page = await visit(new URL("?room=ABCDEF", demos.webtransport.url), phone);
  const fitsEitherWayUp = async () => {
    for (const viewport of [{ width: 568, height: 280 }, phone.viewport]) {
      await page.setViewportSize(viewport);
      await expect.poll(() => offScreen(page), patience).toEqual([]);
    }
  };
  expect(await ending(page)).toContain("no such room");
  expect(await page.isVisible("#dash")).toBe(false);
  await page.tap("#to-menu");
  await page.fill("#name", "Ada");
  await page.waitForSelector("#rooms-note:not(:has-text('Looking'))", { state: "attached" });
  await fitsEitherWayUp();
  await page.reload();
  await page.tap("#create");
  await playing(page);
  expect((await ownShip(page)).pilot.name).toBe("Ada");
  await page.waitForSelector("#hint:has-text('Left thumb flies')");
  for (const stick of ["#steer", "#aim"]) expect(await page.isVisible(stick)).toBe(true);
  await fitsEitherWayUp();

  const { x } = await ownShip(page);
  const screen = await page.context().newCDPSession(page);
  await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 120, y: 480 }] });
  await screen.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x: 60, y: 480 }] });
  await page.waitForFunction((x) => client.viewOf("ship", client.entity)!.x < x - 50, x);
  await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await page.tap("#dash");
  await page.waitForFunction(() => client.viewOf("ship", client.entity)!.dashAt > 0);
});

test("a refusal shows its reason, and play resumes with the player's name when the server starts again", async () => {
  const demo = demos.websocket;
  const friend = await visit(new URL("?link=pigeon", demo.url));
  expect(await ending(friend)).toContain("pigeon");
  await friend.goto(`${new URL("?room=new", demo.url)}`);
  await playing(friend);
  const ada = await playAs("Ada", demo);

  await demo.stop("SIGTERM");
  await ada.waitForSelector("#reason:has-text('Reconnecting')");
  await command.start(`--addr=${demo.url}`, "--bots=0", "--no-udp");
  await ada.waitForSelector("#notice", { state: "hidden" });
  await playing(ada);
  expect((await ownShip(ada)).pilot.name).toBe("Ada");

  // A private room does not outlast its server.
  expect(await ending(friend)).toBe("This room has closed.");
  expect(await friend.textContent("#readout")).toBe("Not connected");
  expect(await friend.isDisabled("#prediction")).toBe(true);
  await friend.click("#elsewhere");
  await friend.waitForSelector("#scores bdi:text('Ada')");
});
