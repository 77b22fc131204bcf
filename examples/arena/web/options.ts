import type { Client } from "tactus-netcode";
import { tell } from "./chat.ts";
import { byId } from "./dom.ts";
import type { Arena } from "./game.ts";

const links = ["lan", "broadband", "wifi", "mobile", "thin", "150ms", "satellite", "awful"];
const nameKey = "arena.name";

/** The page's address with one parameter changed, or with an empty value removed. */
export function addressWith(name: string, value: string): URL {
  const url = new URL(location.href);
  if (value) url.searchParams.set(name, value);
  else url.searchParams.delete(name);
  return url;
}

export function setUpOptions(client: Client<Arena>, link: string, inRoom: boolean): void {
  const menu = byId("menu");
  menu.onclick = () => menu.setAttribute("aria-expanded", `${menu.getAttribute("aria-expanded") !== "true"}`);
  // After a click the keys go back to the game.
  document.querySelector("footer")!.addEventListener("click", (e) => {
    if (e.detail && !(e.target as Element).matches("select, #words, #name")) {
      setTimeout(() => (document.activeElement as HTMLElement).blur());
    }
  });

  const prediction = byId<HTMLInputElement>("prediction");
  prediction.onchange = () => client.setPrediction(prediction.checked);
  const interpolation = byId<HTMLInputElement>("interpolation");
  interpolation.onchange = () => client.setInterpolation(interpolation.checked);

  // The session outlives the page, so the player comes back on the new link as the same ship.
  const select = byId<HTMLSelectElement>("link");
  for (const name of new Set([...links, link])) if (name) select.add(new Option(name, name, false, name === link));
  select.onchange = () => location.replace(addressWith("link", select.value));

  byId("create").onclick = () => {
    client.close();
    location.assign(addressWith("room", "new"));
  };
  if (inRoom) offerRoom(client.zone);

  const name = byId<HTMLInputElement>("name");
  const rename = () =>
    client.request("rename", { name: name.value, hue: 0, bot: false }).then(
      (pilot) => localStorage.setItem(nameKey, pilot.name),
      (refusal: Error) => tell(`Name not changed: ${refusal.message}`),
    );
  name.onchange = () => {
    name.blur();
    rename();
  };
  name.value = localStorage.getItem(nameKey) ?? "";
  if (name.value) rename();
}

function offerRoom(code: string): void {
  const share = byId("share");
  const address = new URL(`?room=${encodeURIComponent(code)}`, location.href).href;
  share.hidden = false;
  share.textContent = `Share ${code}`;
  share.onclick = () => {
    tell(`Friends join at ${address}`);
    // A page over plain HTTP has no clipboard.
    navigator.clipboard?.writeText(address).then(() => tell("The link is on your clipboard"));
  };
}
