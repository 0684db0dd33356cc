/** Lists of rows that refer to the same items after a rebuild, a change of map or a reload. */
import { effect, type ReadonlySignal, type Signal, signal } from "@preact/signals";
import type { ItemTable } from "./itemTable";
import { loadStoredValue, storeValue } from "./persistence";

const MAX_STORED_NAMES = 20_000;
const trackedRowsByKey = new Map<string, Signal<number[]>>();

export function createTrackedRows(storageKey: string): Signal<number[]> {
  const rows = signal<number[]>([]);
  trackedRowsByKey.set(storageKey, rows);
  return rows;
}

/** Store the item names of each list whenever its rows change. */
export function initializeTrackedRows(items: ReadonlySignal<ItemTable | null>) {
  for (const [storageKey, rows] of trackedRowsByKey) {
    effect(() => {
      const storedRows = rows.value.slice(0, MAX_STORED_NAMES);
      const itemTable = items.peek();
      if (!itemTable) return;
      const names = storedRows.map((row) => itemTable.getName(row));
      storeValue(storageKey, names);
    });
  }
}

/** Convert each list to rows of `newItems`. Without `oldItems`, restore it from storage. */
export function reindexTrackedRows(oldItems: ItemTable | null, newItems: ItemTable) {
  for (const [storageKey, rows] of trackedRowsByKey) {
    const names = oldItems
      ? rows.value.map((row) => oldItems.getName(row))
      : loadStoredValue<string[]>(storageKey);
    rows.value = newItems.findRows(names ?? []);
  }
}
