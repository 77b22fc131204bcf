import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { ConnectOptions, connect } from "../../src/index.ts";
import { bundle, launchChromium, type Program, startGo } from "./harness.ts";

declare const tactus: { connect: typeof connect };

let server: Program;
let browser: Browser;
beforeAll(async () => {
  [server, browser] = await Promise.all([startGo("./internal/tests/twin/testdata/pond"), launchChromium()]);
});
afterAll(() => Promise.all([browser?.close(), server?.stop()]));

/** Joins, and says who the player is once a frame has drawn its entity and the server has heard from it. */
const join = (page: Page, options: ConnectOptions) =>
  page.evaluate(async (options) => {
    const client = await tactus.connect("/", options);
    await new Promise<void>((drawn) => client.onFrame(() => client.viewOf("duck", client.entity) && drawn()));
    // Until then the server keeps no session for a reload.
    await client.waitSynchronised();
    return { zone: client.zone, player: client.playerId, entity: client.entity, transport: client.stats().transport };
  }, options);

test.each(["webtransport", "websocket"] as const)(
  "on %s a reload is the same player, and a duplicated tab is another",
  async (transport) => {
    const context = await browser.newContext();
    await context.addInitScript(await bundle("web/dist/index.js", "tactus"));
    const page = await context.newPage();
    await page.goto(server.url);
    const first = await join(page, { transport, createRoom: true });
    expect(first.transport).toBe(transport);
    const room = { transport, zone: first.zone };
    await page.reload();
    expect(await join(page, room)).toEqual(first);

    // A window that a page opens gets a copy of its session storage, as a duplicated tab does.
    const [copy] = await Promise.all([context.waitForEvent("page"), page.evaluate(() => void open(location.href))]);
    await copy.waitForLoadState();
    expect((await join(copy, room)).player).not.toBe(first.player);
    await context.close();
  },
);
