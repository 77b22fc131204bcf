import type { Client } from "tactus-netcode";
import { byId, setText } from "./dom.ts";
import type { Horde } from "./game.ts";

const links = ["lan", "broadband", "wifi", "mobile", "thin", "150ms", "satellite", "awful"];

const recall = (name: string) => new URL(location.href).searchParams.get(name);

/** Keeps a choice in the page's address, where it outlasts a reload and needs no storage. */
function remember(name: string, value: string): void {
  const address = new URL(location.href);
  address.searchParams.set(name, value);
  history.replaceState(null, "", address);
}

/** Puts the slider and the checkbox as the player left them. */
export function setUpSwitches(): void {
  const slider = byId<HTMLInputElement>("budget");
  slider.value = recall("budget") ?? slider.value;
  slider.onchange = () => remember("budget", slider.value);
  const ages = byId<HTMLInputElement>("ages");
  ages.checked = recall("ages") !== "off";
  ages.addEventListener("change", () => remember("ages", ages.checked ? "on" : "off"));
}

/** Fills in the menu of links, and returns the one that the page's address names. */
export function setUpLink(): string {
  const link = recall("link") ?? "";
  const select = byId<HTMLSelectElement>("link");
  for (const name of new Set([...links, link])) {
    if (name) select.add(new Option(name, name, false, name === link));
  }
  select.onchange = () => {
    remember("link", select.value);
    location.reload();
  };
  return link;
}

/** Has the slider set this player's budget. The label beside it shows what the server has agreed to. */
export function setUpBudget(client: Client<Horde>): void {
  const slider = byId<HTMLInputElement>("budget");
  const ask = () => {
    // Each whole step of the slider doubles the budget.
    const wanted = 1000 * Math.round(2 ** slider.valueAsNumber);
    client.request("budget", { bytesPerSecond: wanted }).then(
      ({ bytesPerSecond }) => setText("allowed", `${bytesPerSecond / 1000} kB/s`),
      () => setText("allowed", "not set"),
    );
  };
  slider.oninput = ask;
  // A new session needs the budget again.
  client.onEnter(ask);
  ask();
}
