import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import type { connect } from "../../src/index.ts";
import { bundle, launchChromium, type Program, startGo } from "./harness.ts";

declare const tactus: { connect: typeof connect };

let server: Program;
let browser: Browser;
beforeAll(async () => {
  [server, browser] = await Promise.all([startGo("./internal/tests/twin/testdata/pond"), launchChromium()]);
});
afterAll(() => Promise.all([browser?.close(), server?.stop()]));

/** Makes the page's WebTransport open as usual, and then lose what is written to it. */
function breakWebTransport(streamWorks: boolean) {
  Object.defineProperty(WebTransportDatagramDuplexStream.prototype, "createWritable", {
    value: () => new WritableStream(),
  });
  if (streamWorks) return;
  WebTransport.prototype.createBidirectionalStream = async () => ({
    readable: new ReadableStream(),
    writable: new WritableStream(),
  });
}

test.each([
  ["nothing", false],
  ["only its stream", true],
])("a WebTransport that carries %s gives way to WebSocket", async (_, streamWorks) => {
  const context = await browser.newContext();
  onTestFinished(() => context.close());
  await context.addInitScript(await bundle("web/dist/index.js", "tactus"));
  await context.addInitScript(breakWebTransport, streamWorks);
  const page = await context.newPage();
  await page.goto(server.url);
  const got = await page.evaluate(async () => {
    const client = await tactus.connect("/", { createRoom: true });
    await client.waitSynchronised();
    const { transport, fallbacks } = client.stats();
    return { transport, fallbacks, player: client.playerId };
  });
  expect(got).toEqual({ transport: "websocket", fallbacks: 1, player: 1 });
});
