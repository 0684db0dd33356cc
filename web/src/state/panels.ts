import { createPersistedSignal } from "./persistence";

export type PanelName = "Item" | "Filter" | "List" | "Label" | "Playlist" | "Maps";

export const activePanel = createPersistedSignal<PanelName>("tab", "Item");
