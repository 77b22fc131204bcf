import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { calls, games, recordSteps } from "../record-steps.ts";
import { bundle, launchChromium } from "./harness.ts";

let browser: Browser;

beforeAll(async () => {
  browser = await launchChromium();
});

afterAll(() => browser?.close());

// Other processors fuse multiply and add.
test.runIf(process.arch === "x64").each(games)(
  "in Chromium the generated steps of %s do what Go's do, bit for bit",
  async (folder, pkg, variable) => {
    const { schema, recording } = await recordSteps(folder, pkg, variable);
    const server = createServer((request, response) => response.end(request.url === "/steps" ? recording : "steps"));
    onTestFinished(() => void server.close());
    await once(server.listen(0, "127.0.0.1"), "listening");

    const page = await browser.newPage();
    onTestFinished(() => page.close());
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
    await page.evaluate(await bundle(`${folder}/web/game.ts`, "game"));
    await page.evaluate(await bundle("web/test/random-steps.ts", "tape"));
    const counts = await page.evaluate<object>(
      `fetch("/steps").then((r) => r.arrayBuffer()).then((recording) => tape.replay(${schema}, recording, game.steps))`,
    );
    expect(new Set(Object.values(counts))).toEqual(new Set([calls]));
  },
  300_000,
);
