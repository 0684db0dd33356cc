import { computed } from "@preact/signals";
import { encodeBitmask } from "../api/binary";
import type { CategoricalColumn, NumericColumn } from "../api/types";
import { foldText } from "../text";
import { isCategorical } from "./columns";
import type { ItemTable } from "./itemTable";
import { createPersistedSignal } from "./persistence";
import { columns, items, remappedPositions, savedLists } from "./project";

/** The accepted `values` of a categorical column, or the inclusive bounds of a numeric one. */
export interface ColumnFilter {
  values?: string[];
  low?: number;
  high?: number;
}

const SEARCHED_COLUMNS = ["artist", "album", "title", "genre", "label"];

export const searchText = createPersistedSignal("search", "");
export const columnFilters = createPersistedSignal<Record<string, ColumnFilter>>("filters", {});
export const collectionFilter = createPersistedSignal("collection", "");

/** 1 for each row that passes the search and every filter. Null if no filter is active. */
export const filterMask = computed(() => {
  if (!items.value) return null;
  const words = foldText(searchText.value).split(/\s+/).filter(Boolean);
  const activeFilters = Object.entries(columnFilters.value).flatMap(([name, filter]) => {
    const column = columns.value.get(name);
    return column ? [{ column, filter }] : [];
  });
  const collection = savedLists.value.collection.find(
    ({ name }) => name === collectionFilter.value,
  );
  const remapped = remappedPositions.value;
  if (!words.length && !activeFilters.length && !collection && !remapped) return null;

  const mask = new Uint8Array(items.value.count).fill(collection ? 0 : 1);
  for (const row of collection?.rows ?? []) mask[row] = 1;
  for (const { column, filter } of activeFilters) {
    if (isCategorical(column)) applyCategoryFilter(mask, column, filter);
    else applyRangeFilter(mask, column, filter);
  }
  for (const word of words) applySearchWord(mask, items.value, word);
  if (remapped) excludeRowsWithoutPosition(mask, remapped);
  return mask;
});

export const filteredRows = computed(() => {
  const mask = filterMask.value;
  const rowCount = items.value?.count ?? 0;
  const rows: number[] = [];
  for (let row = 0; row < rowCount; row++) {
    if (!mask || mask[row]) rows.push(row);
  }
  return rows;
});

/** The filter mask in the encoding that requests use. */
export const encodedFilterMask = computed(
  () => filterMask.value && encodeBitmask(filterMask.value),
);

export function passesFilters(row: number): boolean {
  return filterMask.value?.[row] !== 0;
}

/** Replace a column's filter, or remove it if `filter` is null. */
export function setColumnFilter(columnName: string, filter: ColumnFilter | null) {
  const entries = Object.entries(columnFilters.value).filter(([name]) => name !== columnName);
  if (filter) entries.push([columnName, filter]);
  columnFilters.value = Object.fromEntries(entries);
}

export function toggleCategoryFilter(columnName: string, category: string) {
  const oldValues = columnFilters.value[columnName]?.values ?? [];
  const values = oldValues.includes(category)
    ? oldValues.filter((value) => value !== category)
    : [...oldValues, category];
  setColumnFilter(columnName, values.length ? { values } : null);
}

export function clearFilters() {
  searchText.value = "";
  collectionFilter.value = "";
  columnFilters.value = {};
}

function applyCategoryFilter(mask: Uint8Array, column: CategoricalColumn, filter: ColumnFilter) {
  const acceptedNames = new Set(filter.values);
  if (!acceptedNames.size) return;
  // Indexed by code + 1. The name "" selects the missing values.
  const categoryMask = Uint8Array.from(["", ...column.names], (name) =>
    acceptedNames.has(name) ? 1 : 0,
  );
  for (let row = 0; row < mask.length; row++) mask[row] &= categoryMask[column.codes[row] + 1];
}

function applyRangeFilter(mask: Uint8Array, { values }: NumericColumn, filter: ColumnFilter) {
  if (filter.low === undefined && filter.high === undefined) return;
  const { low = -Infinity, high = Infinity } = filter;
  for (let row = 0; row < mask.length; row++) {
    const isInRange = values[row] >= low && values[row] <= high; // false for NaN
    if (!isInRange) mask[row] = 0;
  }
}

/** Keep the rows that contain `word` in their name or in one of the searched columns. */
function applySearchWord(mask: Uint8Array, itemTable: ItemTable, word: string) {
  const fileMatches = itemTable.searchableNames.map((name) => name.includes(word));
  const searchedColumns = SEARCHED_COLUMNS.flatMap((columnName) => {
    const column = columns.value.get(columnName);
    if (!column || !isCategorical(column) || !column.names.length) return [];
    const categoryMatches = column.names.map((name) => foldText(name).includes(word));
    return [{ codes: column.codes, categoryMatches }];
  });
  for (let row = 0; row < mask.length; row++) {
    if (!mask[row] || fileMatches[itemTable.getFileIndex(row)]) continue;
    const hasMatch = searchedColumns.some((column) => column.categoryMatches[column.codes[row]]);
    if (!hasMatch) mask[row] = 0;
  }
}

function excludeRowsWithoutPosition(mask: Uint8Array, xy: Float32Array) {
  for (let row = 0; row < mask.length; row++) {
    if (Number.isNaN(xy[2 * row])) mask[row] = 0;
  }
}
