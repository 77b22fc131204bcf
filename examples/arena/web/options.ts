import type { Client } from "tactus-netcode";
import { keepSetting, setting } from "./address.ts";
import { tell } from "./chat.ts";
import { byId, setText } from "./dom.ts";
import type { Arena } from "./game.ts";
import { titleOf } from "./rooms.ts";

const links = ["lan", "broadband", "wifi", "mobile", "thin", "150ms", "satellite", "awful"];

/** Sets the footer as the page's address says. This much works with no connection. */
export function setUpOptions(): void {
  const more = byId("more");
  more.ariaExpanded = "false";
  more.onclick = () => more.setAttribute("aria-expanded", `${more.ariaExpanded !== "true"}`);
  // After a click the keys go back to the game.
  document.querySelector("footer")!.onclick = (e) => {
    if (e.detail && !(e.target as Element).matches("select, #words, #menu")) {
      setTimeout(() => (document.activeElement as HTMLElement).blur());
    }
  };

  for (const box of document.querySelectorAll<HTMLInputElement>("footer [type=checkbox]")) {
    box.checked = setting(box.id) ? setting(box.id) === "on" : box.defaultChecked;
    box.oninput = () => keepSetting(box.id, box.checked ? "on" : "off");
  }

  const link = setting("link");
  const select = byId<HTMLSelectElement>("link");
  const names = [...new Set(["", ...links, link])];
  select.replaceChildren(...names.map((name) => new Option(name || "default", name, false, name === link)));
  // The session outlives the page, so the player comes back on the new link as the same ship.
  select.onchange = () => {
    keepSetting("link", select.value);
    location.reload();
  };
  setText("share", "Share");
}

/** Has the switches and the button to share act on a client. */
export function bindOptions(client: Client<Arena>): void {
  const prediction = byId<HTMLInputElement>("prediction");
  const interpolation = byId<HTMLInputElement>("interpolation");
  const apply = () => {
    client.setPrediction(prediction.checked);
    client.setInterpolation(interpolation.checked);
  };
  prediction.onchange = apply;
  interpolation.onchange = apply;
  apply();

  // After a restart of the server, a quick match leads to another room.
  client.onEnter(() => setText("share", `Share ${titleOf(client.zone)}`));
  byId("share").onclick = () => {
    const address = new URL(`?room=${encodeURIComponent(client.zone)}`, location.href).href;
    tell(`Friends join at ${address}`);
    // A page over plain HTTP has no clipboard, and a browser may refuse it.
    navigator.clipboard?.writeText(address).then(
      () => tell("The link is on your clipboard"),
      () => {},
    );
  };
}
