import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import type { Client } from "tactus-netcode";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { shipSpeed } from "../../../examples/arena/web/move.ts";
import type { Arena } from "../../../examples/arena/web/types.ts";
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

/** Waits until the server has seen the ship stop, and nothing is left to correct. */
const atRest = (page: Page) =>
  page.evaluate(
    () =>
      new Promise<void>((resolve) => {
        let [x, since] = [Number.NaN, 0];
        const off = client.onFrame(() => {
          const [ship, now] = [client.viewOf("ship", client.entity)!, client.renderTime()!];
          if (ship.x !== x) [x, since] = [ship.x, now];
          if (now - since > 400) resolve(off());
        });
      }),
  );

/** Presses a key on a ship at rest, and reports on the first frame that draws it elsewhere. */
async function press(page: Page, key: string) {
  await atRest(page);
  const probe = await page.evaluateHandle(() => {
    const { x } = client.viewOf("ship", client.entity)!;
    let newest = 0;
    const offArrival = client.onArrival((snapshot) => {
      newest = Math.max(newest, snapshot.tick);
    });
    const outcome = new Promise<{ framesPastATick: number; acknowledged: boolean; longestFrame: number }>((resolve) => {
      const onKey = () => {
        const { pacer, tickInterval } = client.stats();
        const pressedAt = performance.now();
        let [framesPastATick, longestFrame, last] = [0, 0, pressedAt];
        const offFrame = client.onFrame(() => {
          const now = performance.now();
          [longestFrame, last] = [Math.max(longestFrame, now - last), now];
          if (now > pressedAt + tickInterval) framesPastATick++;
          if (client.viewOf("ship", client.entity)!.x === x) return;
          offFrame();
          offArrival();
          // The key is in the inputs for the ticks after the pacer's, and the server acknowledges one in its tick.
          resolve({ framesPastATick, acknowledged: newest > pacer.tick, longestFrame });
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

/** Flies across the left of the floor, and returns the speed at which another page drew the ship in each frame. */
async function flyPast(pilot: Page, watcher: Page, direction: number): Promise<number[]> {
  const { id } = await ownShip(pilot);
  const probe = await watcher.evaluateHandle(
    ([id, direction]) => ({
      speeds: new Promise<number[]>((resolve) => {
        const speeds: number[] = [];
        let last: { x: number; time: number } | undefined;
        const off = client.onFrame(() => {
          const [{ x }, time] = [client.viewOf("ship", id)!, client.renderTime()!];
          const pastMiddle = (x - 300) * direction;
          if (pastMiddle < -180) return;
          if (last) speeds.push((1000 * (x - last.x) * direction) / (time - last.time));
          last = { x, time };
          if (pastMiddle < 180) return;
          off();
          resolve(speeds);
        });
      }),
    }),
    [id, direction],
  );
  const key = direction < 0 ? "a" : "d";
  await pilot.keyboard.down(key);
  const speeds = await probe.evaluate(({ speeds }) => speeds);
  await pilot.keyboard.up(key);
  return speeds;
}

const steadyShare = (speeds: number[]) =>
  speeds.filter((speed) => Math.abs(speed / shipSpeed - 1) < 0.05).length / speeds.length;

/** A machine that stalls spoils a measurement, which is then taken again, up to this many times. */
const attempts = 8;

describe.each(["webtransport", "websocket"] as const)("on %s at a round trip of 150 ms", (transport) => {
  test("a key moves the page's own ship at once, and another page sees it move smoothly", async () => {
    const [ada, bob] = await duel(demos[transport]);
    const stats = await ada.evaluate(() => client.stats());
    expect(stats.transport).toBe(transport);
    expect(stats.fallbacks).toBe(transport === "websocket" ? 1 : 0);
    expect(stats.clock.rtt).toBeGreaterThan(145);
    expect((await ada.textContent("#readout"))?.toLowerCase()).toContain(transport);

    let predicted = await press(ada, "ArrowRight");
    for (let i = 1; i < attempts && predicted.longestFrame > 75; i++) predicted = await press(ada, "ArrowRight");
    expect(predicted.framesPastATick).toBeLessThanOrEqual(2);
    expect(predicted.acknowledged).toBe(false);

    let steady = 0;
    for (let i = 0; i < attempts && !(steady > 0.8); i++) steady = steadyShare(await flyPast(ada, bob, i % 2 ? 1 : -1));
    expect(steady).toBeGreaterThan(0.8);
  });
});

test("with the switches off, the page's ship waits for the server and others move in jerks", async () => {
  const [ada, bob] = await duel(demos.webtransport);
  for (const page of [ada, bob]) await page.click("#menu");
  await ada.uncheck("#prediction");
  await bob.uncheck("#interpolation");
  expect((await press(ada, "ArrowRight")).acknowledged).toBe(true);
  expect(steadyShare(await flyPast(ada, bob, -1))).toBeLessThan(0.8);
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
  expect(await ada.textContent("#scores .own b")).toBe("1");

  await ada.click("#menu");
  await Promise.all([ada.waitForURL(/link=lan/), ada.selectOption("#link", "lan")]);
  await playing(ada);
  await ada.waitForFunction(() => client.stats().clock.rtt < 100);
  expect(await ownShip(ada)).toMatchObject({ id: shooter.id, score: 1 });
  expect(await bob.locator("#scores li").count()).toBe(2);
});

test("at ten frames a second, datagrams do not queue in the browser", async () => {
  const page = await join(new URL("?room=new", demos.webtransport.url));
  const framesUntilSeen = await page.evaluate(
    () =>
      new Promise<number>((resolve) => {
        // Without prediction, the ship moves only when the server has had the input.
        client.setPrediction(false);
        let frames = -30;
        client.onFrame(() => {
          for (const end = performance.now() + 100; performance.now() < end; );
          if (++frames === 0)
            document.body.dispatchEvent(new KeyboardEvent("keydown", { code: "KeyA", bubbles: true }));
          if (client.viewOf("ship", client.entity)!.vx < 0 || frames > 20) resolve(frames);
        });
      }),
  );
  expect(framesUntilSeen).toBeLessThan(10);
});

test("markup in chat and in a name stays text, and typing does not steer", async () => {
  const [ada, bob] = [await join(demos.webtransport.url), await join(demos.webtransport.url)];
  const markup = "<img src=x onerror=alert(1)> &amp; dad";
  const { x } = await ownShip(ada);
  await ada.click("#menu");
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
