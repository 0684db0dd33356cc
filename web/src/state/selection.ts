/** The hovered item, the current item, the selection, and the history of previewed items. */
import { computed, effect, signal } from "@preact/signals";
import { isExportedPage } from "../api/embedded";
import * as api from "../api/endpoints";
import { ignoreRequestError } from "../api/http";
import { playPreview } from "../audio/previews";
import { items, view } from "./project";
import { createTrackedRows } from "./trackedRows";

const MAX_HISTORY_LENGTH = 200;

export const hoveredRow = signal<number | null>(null);
/** Holds one row or none. */
const currentRows = createTrackedRows("current");
export const currentRow = computed<number | null>(() => currentRows.value[0] ?? null);
export const selectedRows = createTrackedRows("selection");
export const previewHistory = createTrackedRows("heard");
/** The rows that an action applies to: the selection if there is one, else the current item. */
export const targetRows = computed(() =>
  selectedRows.value.length ? selectedRows.value : currentRows.value,
);
/** The title of a search by file or by selection, which is shown in place of the current item. */
export const queryTitle = signal<string | null>(null);

export function initializeSelection() {
  items.subscribe(() => {
    hoveredRow.value = null;
    queryTitle.value = null;
  });
  if (isExportedPage()) return;
  // Python reads the selection from the server.
  effect(() => {
    const rows = selectedRows.value;
    if (view.value) api.saveSelection(view.value.id, rows).catch(ignoreRequestError);
  });
}

export function setHoveredRow(row: number | null) {
  if (row === hoveredRow.value) return;
  hoveredRow.value = row;
  if (row !== null) previewRow(row);
}

export function setCurrentRow(row: number | null) {
  queryTitle.value = null;
  currentRows.value = row === null ? [] : [row];
  if (row !== null) previewRow(row);
}

export function toggleRowSelection(row: number) {
  const rows = selectedRows.value;
  selectedRows.value = rows.includes(row) ? rows.filter((other) => other !== row) : [...rows, row];
}

export function clearSelection() {
  selectedRows.value = [];
}

/** Make the previous item of the preview history current. */
export function stepBackInHistory() {
  if (previewHistory.value.length < 2) return;
  previewHistory.value = previewHistory.value.slice(0, -1);
  setCurrentRow(previewHistory.value.at(-1) ?? null);
}

function previewRow(row: number) {
  void playPreview(row);
  if (previewHistory.value.at(-1) === row) return;
  previewHistory.value = [...previewHistory.value.slice(-MAX_HISTORY_LENGTH), row];
}
