import { effect } from "@preact/signals";
import { createPersistedSignal } from "./persistence";

export const isDarkTheme = createPersistedSignal("dark", false);

/** Start from the system's theme. Call this before `initializePersistence`, which overrides it. */
export function initializeTheme() {
  isDarkTheme.value = matchMedia("(prefers-color-scheme: dark)").matches;
  effect(() => {
    document.documentElement.dataset.theme = isDarkTheme.value ? "dark" : "light";
  });
}
