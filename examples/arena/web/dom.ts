import type { Pilot } from "./game.ts";

export const byId = <T extends HTMLElement = HTMLElement>(id: string) => document.getElementById(id) as T;

/** Makes an element. Strings become text nodes, so nothing that a player typed is ever parsed as markup. */
export function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** A pilot's name, in their colour. */
export function nameOf(pilot: Pilot): HTMLElement {
  const name = element("bdi", pilot.name);
  name.style.setProperty("--hue", `${pilot.hue}`);
  return name;
}

/** Leaves the page's layout alone when the text is the same. */
export function setText(id: string, text: string): void {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** Adds a row to a list that keeps only its newest. */
export function addRow(id: string, keep: number, ...children: (Node | string)[]): void {
  const list = byId(id);
  list.append(element("li", ...children));
  if (list.childElementCount > keep) list.firstElementChild!.remove();
}
