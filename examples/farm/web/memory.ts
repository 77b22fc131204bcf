// What the page keeps between visits. Where a browser forbids storage, the tab's history keeps it through a reload.

type Key = "farm.token" | "farm.zone";

export function recall(key: Key): string | undefined {
  try {
    return localStorage.getItem(key) ?? history.state?.[key];
  } catch {
    return history.state?.[key];
  }
}

export function remember(key: Key, value: string): void {
  try {
    localStorage.setItem(key, value);
  } catch {
    history.replaceState({ ...history.state, [key]: value }, "");
  }
}
