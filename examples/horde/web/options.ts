import type { Client } from "tactus-netcode";
import { byId, setText } from "./dom.ts";
import type { Horde } from "./game.ts";

const links = ["lan", "broadband", "wifi", "mobile", "thin", "150ms", "satellite", "awful"];
const budgetKey = "horde.budget";

/** Fills in the menu of links, and returns the one that the page's address names. */
export function setUpLink(): string {
  const address = new URL(location.href);
  const link = address.searchParams.get("link") ?? "";
  const select = byId<HTMLSelectElement>("link");
  for (const name of new Set([...links, link])) {
    if (name) select.add(new Option(name, name, false, name === link));
  }
  select.onchange = () => {
    address.searchParams.set("link", select.value);
    location.replace(address);
  };
  return link;
}

/** Has the slider set this player's budget. The label beside it shows what the server has agreed to. */
export function setUpBudget(client: Client<Horde>): void {
  const slider = byId<HTMLInputElement>("budget");
  const ask = () => {
    // Each whole step of the slider doubles the budget.
    const wanted = 1000 * Math.round(2 ** slider.valueAsNumber);
    sessionStorage.setItem(budgetKey, slider.value);
    client.request("budget", { bytesPerSecond: wanted }).then(
      ({ bytesPerSecond }) => setText("allowed", `${bytesPerSecond / 1000} kB/s`),
      () => setText("allowed", "not set"),
    );
  };
  // The budget outlasts a reload, as the session does. A new session needs it again.
  slider.value = sessionStorage.getItem(budgetKey) ?? slider.value;
  slider.oninput = ask;
  client.onEnter(ask);
  ask();
}
