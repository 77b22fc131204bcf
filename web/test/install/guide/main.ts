import { CloseError } from "tactus-netcode";
import { addRipple, draw } from "./draw.ts";
import { connect } from "./game.gen.ts";
import { readStick } from "./keys.ts";
import { addBeam, drawBeams } from "./shots.ts";

const status = document.querySelector("#status")!;
let outdated = false;

async function play() {
  const name = new URLSearchParams(location.search).get("name") ?? "Guest";
  const client = await connect("/", { quickMatch: true, joinData: { name } });

  const stick = client.input("stick");
  client.onInput(() => stick.set(readStick()));

  client.on("pickup", addRipple);
  // The player's own body is predicted, and the rest are interpolated.
  client.onFrame(() => draw(client.view("player"), client.view("coin"), client.entity));
  client.on("shot", addBeam);
  client.onFrame(drawBeams);

  client.onOutdated(update);
  client.onStatus((now) => {
    if (now === "playing") say("Take the coins. Move with the arrows, or W, A, S and D.");
    if (now === "reconnecting") say("Reconnecting…");
    if (now === "closed") fail(client.error);
  });

  // In the browser's console, try client.stats().
  if (import.meta.env.DEV) Object.assign(globalThis, { client });
}

function say(text: string) {
  // An outdated page plays on, but must go on asking for a reload.
  if (!outdated) status.textContent = text;
}

/** The server runs another version of the game than this page does. */
function update() {
  say("The game has been updated. Reload the page.");
  outdated = true;
  // Vite reloads an open page by itself. This is for one that was still loading when the game changed.
  if (import.meta.env.DEV) setTimeout(() => location.reload(), 2000);
}

function fail(error: unknown) {
  if (error instanceof CloseError && error.code === "schema") update();
  else say(`${error}`);
}

play().catch(fail);
