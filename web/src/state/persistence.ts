/** State that survives a reload, in sessionStorage. */
import { effect, type Signal, signal } from "@preact/signals";

const persistedSignals = new Map<string, Signal<unknown>>();

function getStorageKey(name: string): string {
  return `${location.pathname}:${name}`;
}

export function loadStoredValue<T>(name: string): T | null {
  try {
    return JSON.parse(sessionStorage.getItem(getStorageKey(name)) ?? "null");
  } catch {
    return null; // A notebook's iframe may be denied storage.
  }
}

export function storeValue(name: string, value: unknown) {
  try {
    sessionStorage.setItem(getStorageKey(name), JSON.stringify(value));
  } catch {
    // Storage is denied or full. The value is lost at a reload, and nothing else is affected.
  }
}

/** Create a signal that `initializePersistence` restores and saves under `name`. */
export function createPersistedSignal<T>(name: string, defaultValue: T): Signal<T> {
  const persistedSignal = signal(defaultValue);
  persistedSignals.set(name, persistedSignal);
  return persistedSignal;
}

/** Restore every persisted signal, and save it whenever it changes. */
export function initializePersistence() {
  for (const [name, persistedSignal] of persistedSignals) {
    persistedSignal.value = loadStoredValue(name) ?? persistedSignal.value;
    effect(() => storeValue(name, persistedSignal.value));
  }
}
