import { byId } from "./dom.ts";

const key = "football.name";
const field = byId<HTMLInputElement>("name");

export const playerName = () => field.value;

/** Keeps the name between visits. Where a browser forbids storage, the tab's history keeps it through a reload. */
export function setUpName(): void {
  field.value = recall() ?? "";
  field.oninput = () => remember(field.value);
}

function recall(): string | undefined {
  try {
    return history.state?.name ?? localStorage.getItem(key);
  } catch {
    return undefined;
  }
}

function remember(name: string): void {
  try {
    localStorage.setItem(key, name);
  } catch {
    history.replaceState({ name }, "");
  }
}
