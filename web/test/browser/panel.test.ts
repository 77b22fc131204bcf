import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { bundle, launchChromium, type Program, root, startGo } from "./harness.ts";

declare const tactus: typeof import("../../src/index.ts");
declare const panel: typeof import("../../src/panel/index.ts");

let browser: Browser;
let server: Program;
let scripts: string[];
const tool = async (...args: string[]) =>
  (await promisify(execFile)("go", ["run", "./cmd/tactus", ...args], { cwd: root })).stdout;

beforeAll(async () => {
  [browser, server, ...scripts] = await Promise.all([
    launchChromium(),
    startGo("./internal/cli/probe/testdata/ailing"),
    bundle("web/dist/index.js", "tactus"),
    bundle("web/dist/panel/index.js", "panel"),
  ]);
  await tool("--version");
});
afterAll(() => Promise.all([browser?.close(), server?.stop()]));

async function play({ query = "", zone = "", frameTime = 0 }): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 400, height: 600 } });
  const errors: Error[] = [];
  page.on("pageerror", (error) => errors.push(error));
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  await page.goto(server.url);
  for (const content of scripts) await page.addScriptTag({ content });
  await page.evaluate(
    async ({ query, zone, frameTime }) => {
      const client = await tactus.connect(`/${query}`, { zone });
      client.onFrame(() => {
        for (const end = performance.now() + frameTime; performance.now() < end; );
      });
      await client.waitSynchronised();
      Object.assign(globalThis, { client, removePanel: panel.showPanel(client) });
    },
    { query, zone, frameTime },
  );
  return page;
}

/** Waits until the panel has seen enough, and names a cause as the worst. A loaded machine may add lesser ones. */
async function verdictOn(page: Page, cause: string): Promise<string> {
  await page.locator("tactus-panel .fold > summary").click();
  await page.waitForFunction("client.stats().snapshots > 45");
  const verdict = page.locator(`tactus-panel[data-cause=${cause}] .verdict`);
  return (await verdict.textContent({ timeout: 60_000 }))!;
}

async function save(page: Page, name: string): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name }).click()]);
  return file.path();
}

test("the panel blames a bad link, and saves a trace and a capture that the tools read", async () => {
  const page = await play({ query: "?link=bad" });
  const folded = await page.locator("tactus-panel").boundingBox();
  expect(folded!.height).toBeLessThan(30);
  expect(await verdictOn(page, "link")).toMatch(/^The link is bad: /);

  await page.waitForFunction("client.stats().snapshots > 90");
  const pairs = (await page.locator("tactus-panel .pairs").allTextContents()).join();
  expect(pairs).toContain("Deferred0Deferred age0.0 msLoaded100.0%");
  const kinds = await page.evaluate<string[]>("Object.keys(client.stats().bytesByKind)");
  expect(pairs).toMatch(new RegExp(`${kinds[0]}[\\d.]+ kB`));
  const trace = await save(page, "Save trace");
  const replayed = JSON.parse(await tool("sim", "--trace", trace, "--duration=20s", "--json"));
  expect(replayed.rtt_median_ms).toBeGreaterThan(250);
  expect(replayed.loss).toBeGreaterThan(0.01);
  expect(await tool("capture", await save(page, "Save capture"))).toMatch(/browser +in +server_state_snapshot/);

  await page.evaluate("removePanel()");
  expect(await page.locator("tactus-panel").count()).toBe(0);
});

test("the panel blames a slow tick, although snapshots arrive late as on a bad link", async () => {
  expect(await verdictOn(await play({ zone: "slow" }), "server")).toMatch(/^The server's tick is slow: /);
});

test("the panel blames a slow page, and not the link whose packets it reads late", async () => {
  const verdict = await verdictOn(await play({ frameTime: 150 }), "frames");
  expect(verdict).toMatch(/^This page is slow: /);
  expect(verdict).not.toContain("link");
});

test("in a queue the panel says so, and blames nobody", async () => {
  const lobby = await startGo("./internal/tests/twin/testdata/lobby");
  const page = await browser.newPage();
  onTestFinished(() => page.close().then(() => lobby.stop()));
  await page.goto(lobby.url);
  for (const content of scripts) await page.addScriptTag({ content });
  await page.evaluate(async () => {
    const client = await tactus.connect("/");
    panel.showPanel(client, { open: true });
    client.send("rematch", {});
  });
  await page.getByText("Waiting in a queue.").waitFor();
  expect(await page.locator("tactus-panel").getAttribute("data-cause")).toBe("unknown");
});
