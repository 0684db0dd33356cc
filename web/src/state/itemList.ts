/** The rows of the List panel. */
import { computed } from "@preact/signals";
import { sortRows } from "./columns";
import { filteredRows } from "./filters";
import { createPersistedSignal } from "./persistence";
import { columns } from "./project";
import { currentRow, selectedRows, setCurrentRow } from "./selection";

/** The column to sort by, or "" to sort by name. */
export const sortColumnName = createPersistedSignal("sort", "");
export const isSortDescending = createPersistedSignal("descending", false);

export const listedRows = computed(() => {
  const rows = selectedRows.value.length ? selectedRows.value : filteredRows.value;
  const column = columns.value.get(sortColumnName.value);
  if (column) return sortRows(rows, column, isSortDescending.value);
  return isSortDescending.value ? rows.toReversed() : rows;
});

export function stepThroughList(step: 1 | -1) {
  const rows = listedRows.value;
  const index = rows.indexOf(currentRow.value ?? -1) + step;
  const clampedIndex = Math.min(rows.length - 1, Math.max(0, index));
  setCurrentRow(rows[clampedIndex] ?? null);
}
