/** Stars, collections and saved playlists. */
import { computed } from "@preact/signals";
import * as api from "../api/endpoints";
import type { ListChange } from "../api/types";
import { reportErrors } from "./notifications";
import { getViewId, refreshSavedLists, savedLists } from "./project";

const STARRED_COLLECTION = "Starred";

export const collectionNames = computed(() => savedLists.value.collection.map(({ name }) => name));

export const starredRows = computed(
  () => new Set(savedLists.value.collection.find(({ name }) => name === STARRED_COLLECTION)?.rows),
);

/** Apply a change to a collection or a playlist, and return whether it was saved. */
export async function updateSavedList(change: ListChange): Promise<boolean> {
  const isSaved = await reportErrors(async () => {
    await api.updateSavedList(getViewId(), change);
    await refreshSavedLists();
    return true;
  }, "Not saved.");
  return isSaved ?? false;
}

/** Star the rows, or unstar them if all are starred. */
export function toggleStar(rows: number[]) {
  const areAllStarred = rows.every((row) => starredRows.value.has(row));
  const change = areAllStarred ? { remove: rows } : { add: rows };
  return updateSavedList({ kind: "collection", name: STARRED_COLLECTION, ...change });
}
