// Follows docs/guide.md in a game from `tactus new`. The guide quotes the finished files, which are in ./guide and in
// Go's internal/tests/guide.

import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, onTestFinished, test, vi } from "vitest";
import { launchChromium, root, start } from "../browser/harness.ts";
import { goOutside } from "./outside.ts";

const patience = { timeout: 120_000, interval: 50 };

/** A block of code in the guide, with the text that leads up to it. */
interface Block {
  prose: string;
  language: string;
  code: string;
}

function blocksOf(guide: string): Block[] {
  const matches = [...guide.matchAll(/([\s\S]*?)^```(\w+)\n([\s\S]*?)^```$/gm)];
  return matches.map(([, prose, language, code]) => ({ prose, language, code }));
}

const linesOf = (text: string) => text.split("\n").map((line) => line.trim());

/** Puts each part of a change in the place of the lines from its first to its last, which the file must have. */
function applyChange(file: string, change: string): string {
  const lines = linesOf(file);
  for (const part of change.trim().split("\n// ...\n").map(linesOf)) {
    const first = lines.indexOf(part[0]);
    const last = lines.indexOf(part.at(-1)!, first);
    if (first < 0 || last < 0) throw new Error(`the file has no place for this:\n${part.join("\n")}`);
    lines.splice(first, last - first + 1, ...part);
  }
  return lines.join("\n");
}

/** Writes or changes the files that the blocks are for, and checks that each ends as the file that the guide quotes. */
async function edit(dir: string, blocks: Block[]): Promise<void> {
  const quoted = new Map<string, string>();
  for (const { prose, code } of blocks) {
    const [, verb, name] = /(Put this in|^In) `([\w/]+\.\w+)`/m.exec(prose) ?? [];
    if (!name) continue;
    const path = join(dir, name);
    await writeFile(path, verb === "In" ? applyChange(await readFile(path, "utf8"), code) : code);
    quoted.set(path, join(root, /<!-- from: (\S+) -->/.exec(prose)![1]));
  }
  for (const [path, finished] of quoted) {
    expect(linesOf(await readFile(path, "utf8")), path).toEqual(linesOf(await readFile(finished, "utf8")));
  }
}

/** Evaluates an expression, which is undefined while the page loads or reloads. */
const ask = <T>(page: Page, expression: string) => page.evaluate<T>(expression).catch(() => undefined);

const own = 'client.viewOf("player", client.entity)';
const other = '[...client.view("player")].find(([id]) => id !== client.entity)[1]';

test("the guide, followed word for word, ends in a game that plays, passes its test and ships", async () => {
  const [outside, browser] = await Promise.all([goOutside(), launchChromium()]);
  onTestFinished(async () => void (await Promise.all([browser.close(), outside.remove()])));
  vi.stubEnv("GOWORK", "off");
  vi.stubEnv("NO_COLOR", "1");
  // npm tells the commands that it runs where its project is, which would lead them back into the checkout.
  vi.stubEnv("npm_config_local_prefix", undefined);
  const blocks = blocksOf(await readFile(join(root, "docs/guide.md"), "utf8"));
  const [begin, check, release] = blocks.filter(({ language }) => language === "sh").map(({ code }) => code);
  const dir = join(outside.dir, "coins");

  // The commands that never return are started apart, each on a free port.
  await outside.sh(`cd "$COPY"\n${begin.replace(/^go tool tactus dev$/m, "")}`);
  // The edits come first, so that no rebuild can interrupt the play.
  await edit(dir, blocks);
  const dev = await start("go", ["tool", "tactus", "dev", "--addr=0"], dir);
  onTestFinished(() => dev.stop("SIGINT"));

  const [ada, bob] = [await browser.newPage(), await browser.newPage()];
  await ada.goto(new URL("?name=Ada", dev.url).href);
  await bob.goto(dev.url);
  for (const page of [ada, bob]) await expect.poll(() => ask(page, `!!${own}.gun && !!${other}`), patience).toBe(true);

  expect(await bob.evaluate(`${other}.name`)).toBe("Ada");

  // Ada may have started on a coin.
  const before = await ada.evaluate<number>(`${own}.score`);
  const shoot = async () => {
    await ada.click("canvas", { position: await ada.evaluate<{ x: number; y: number }>(other) });
    return ask<number>(bob, `${other}.score`);
  };
  await bob.evaluate(`document.querySelector("canvas").getContext("2d").stroke = function () {
    globalThis.sawBeam ||= this.strokeStyle === "#ffffff";
  }; undefined`);
  await expect.poll(shoot, patience).toBeGreaterThan(before + 2);
  await expect.poll(() => ask(bob, "globalThis.sawBeam"), patience).toBe(true);

  const entity = await ada.evaluate("client.entity");
  await ada.reload();
  await expect.poll(() => ask(ada, `${own}.score`), patience).toBeGreaterThan(before + 2);
  expect(await ada.evaluate("client.entity")).toBe(entity);
  await dev.stop("SIGINT");

  expect(await outside.sh(`cd coins\n${check}`)).toContain("--- PASS: TestShotsHitOnAMobileLink");
  await outside.sh(`cd coins\n${release.replace(/^bin\/server$/m, "")}`);
  const game = await start("bin/server", ["-addr=127.0.0.1:0"], dir);
  onTestFinished(() => game.stop());
  await ada.goto(game.url);
  await expect.poll(() => ada.textContent("#status"), patience).toContain("Take the coins");
});
