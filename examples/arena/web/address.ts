// The page's address says where the player is and how the switches are set. So both outlast a reload, with no storage.

/** With none of these, the player is in a quick match. The room "new" is a private one that is yet to be made. */
export interface Place {
  menu?: boolean;
  room?: string;
  watch?: boolean;
}

export const setting = (name: string) => new URLSearchParams(location.search).get(name) ?? "";

/** An empty value removes the setting. */
export function keepSetting(name: string, value: string): void {
  const address = new URL(location.href);
  if (value) address.searchParams.set(name, value);
  else address.searchParams.delete(name);
  history.replaceState(history.state, "", address);
}

export function currentPlace(): Place {
  const query = new URLSearchParams(location.search);
  return { menu: query.has("menu"), room: setting("room").trim(), watch: query.has("watch") };
}

/** Adds a step to the tab's history, so that Back returns to the place before. */
export function pushPlace({ menu, room, watch }: Place): void {
  history.pushState(history.state, "");
  keepSetting("menu", menu ? "1" : "");
  keepSetting("room", room ?? "");
  keepSetting("watch", watch ? "1" : "");
}
