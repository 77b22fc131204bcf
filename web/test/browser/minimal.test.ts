import { onTestFinished, test, vi } from "vitest";
import { playDots } from "./dots.ts";
import { launchChromium, startGo } from "./harness.ts";

test("the minimal game's dot follows the keys, and a second page draws it in the same place", async () => {
  vi.stubEnv("ADDR", "127.0.0.1:0");
  const [browser, game] = await Promise.all([launchChromium(), startGo("./examples/minimal")]);
  onTestFinished(async () => void (await Promise.all([browser.close(), game.stop()])));
  await playDots(browser, game.url);
});
