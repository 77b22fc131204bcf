import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { cyan, orange, patience } from "../browser/dots.ts";
import { launchChromium, start } from "../browser/harness.ts";
import { goOutside } from "./outside.ts";

/** Returns the commands of the section that sets a project up by hand, as one script. */
function scriptOf(page: string): string {
  const [, section] = page.split("## Without tactus new");
  return [...section.matchAll(/^```sh\n([\s\S]*?)^```$/gm)].map(([, code]) => code).join("");
}

/** Returns the middle of the ship of a colour, or null. Its score, in the same colour, is too thin to count. */
const shipOn = (page: Page, colour: number[]) =>
  page.evaluate((colour) => {
    const { data, width, height } = document.querySelector("canvas")!.getContext("2d")!.getImageData(0, 0, 800, 500);
    const painted = (at: number) => data[4 * at + 3] === 255 && colour.every((value, i) => data[4 * at + i] === value);
    for (let at = 0; at < width * height; at++) {
      if (painted(at) && [12, -12, 12 * width, -12 * width].every((by) => painted(at + by))) {
        return { x: at % width, y: Math.floor(at / width) };
      }
    }
    return null;
  }, colour);

/** Returns the scores that the next frame draws. */
const scoresOn = (page: Page) =>
  page.evaluate(async () => {
    const scores: string[] = [];
    const pen = document.querySelector("canvas")!.getContext("2d")!;
    pen.fillText = (text) => scores.push(text);
    await new Promise(requestAnimationFrame);
    return scores;
  });

test("a project set up by hand, as docs/dev.md says, plays and passes its test", async () => {
  const [outside, browser] = await Promise.all([goOutside(), launchChromium()]);
  onTestFinished(async () => void (await Promise.all([browser.close(), outside.remove()])));
  const script = scriptOf(await readFile(join(outside.copy, "docs/dev.md"), "utf8"))
    .replace("/path/to/the/checkout", '"$COPY"')
    // That would never return, so the server is started below.
    .replace(/^go run \.$/m, "go test -v\ngo build");
  expect(await outside.sh(script)).toContain("--- PASS: TestShotsHitOnAMobileLink");

  const game = await start("./shooter", ["-addr=127.0.0.1:0"], join(outside.dir, "shooter"));
  onTestFinished(() => game.stop());
  const [ada, bob] = [await browser.newPage(), await browser.newPage()];
  await ada.goto(game.url);
  await expect.poll(() => shipOn(ada, cyan), patience).not.toBeNull();

  // Nobody starts this near the top, so there Ada is clear of Bob.
  const climb = async () => {
    await ada.keyboard.press("KeyW", { delay: 40 });
    return (await shipOn(ada, cyan))?.y ?? 0;
  };
  await expect.poll(climb, patience).toBeLessThan(70);
  await bob.goto(game.url);
  await expect.poll(() => shipOn(ada, orange), patience).not.toBeNull();

  const scored = async (page: Page) => (await scoresOn(page)).some((score) => score !== "0");
  const shoot = async () => {
    await ada.click("canvas", { position: (await shipOn(ada, orange))! });
    return scored(bob);
  };
  await expect.poll(shoot, patience).toBe(true);

  await ada.reload();
  await expect.poll(() => scored(ada), patience).toBe(true);
  expect(await scoresOn(ada), "the same two ships").toHaveLength(2);
});
