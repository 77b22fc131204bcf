import type { Client } from "tactus-netcode";
import { keepSetting, setting } from "./address.ts";
import { byId, setText } from "./dom.ts";
import type { Football } from "./game.ts";

const links = ["lan", "broadband", "wifi", "mobile", "thin", "150ms", "satellite", "awful"];

/** Sets the footer as the page's address says. This much works with no connection. */
export function setUpOptions(): void {
  const more = byId("more");
  more.ariaExpanded = "false";
  more.onclick = () => more.setAttribute("aria-expanded", `${more.ariaExpanded !== "true"}`);
  // After a click the keys go back to the game.
  byId("game").onclick = (e) => {
    if (e.detail && !(e.target as Element).matches("select, #menu, #to-menu")) {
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
  // The session outlives the page, so the player comes back on the new link in the same seat.
  select.onchange = () => {
    keepSetting("link", select.value);
    location.reload();
  };
  setText("share", "Share");
}

/** Has the switch and the button to share act on a client. */
export function bindOptions(client: Client<Football>): void {
  const prediction = byId<HTMLInputElement>("prediction");
  prediction.onchange = () => client.setPrediction(prediction.checked);
  client.setPrediction(prediction.checked);

  // After a restart of the server, a quick match leads to another room.
  client.onEnter(() => setText("share", `Share ${client.zone}`));
  byId("share").onclick = async () => {
    const address = new URL(`?room=${encodeURIComponent(client.zone)}`, location.href).href;
    try {
      await navigator.clipboard.writeText(address);
      setText("share", `Link to ${client.zone} copied`);
    } catch {
      // A page over plain HTTP has no clipboard.
      prompt("Friends join at", address);
    }
  };
}
