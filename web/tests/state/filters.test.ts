import { beforeEach, expect, test } from "vitest";
import {
  clearFilters,
  collectionFilter,
  filteredRows,
  filterMask,
  searchText,
  setColumnFilter,
  toggleCategoryFilter,
} from "../../src/state/filters";
import { remappedPositions, savedLists } from "../../src/state/project";
import { createCategoricalColumn, createNumericColumn, showItems } from "../fixtures";

beforeEach(() => {
  clearFilters();
  showItems(["Kick 1.wav", "kick 2.wav", "Caf\u00e9.wav", "cafe\u0301 2.wav"], {
    columns: {
      genre: createCategoricalColumn("Techno", "jazz", "jazz", ""),
      tempo: createNumericColumn(130, 90, 60, Number.NaN),
    },
  });
});

test("there is no mask without filters", () => {
  expect(filterMask.value).toBeNull();
});

test.for([
  { behavior: "ignores case", text: "KICK", expected: [0, 1] },
  { behavior: "ignores diacritics and normalization", text: "caf\u00e9", expected: [2, 3] },
  { behavior: "requires every word", text: "2 kick", expected: [1] },
  { behavior: "matches tags", text: "techno", expected: [0] },
  { behavior: "combines a name with a tag", text: "kick jazz", expected: [1] },
])("search $behavior", ({ text, expected }) => {
  searchText.value = text;
  expect(filteredRows.value).toEqual(expected);
});

test("a range includes its bounds", () => {
  setColumnFilter("tempo", { low: 60, high: 90 });
  expect(filteredRows.value).toEqual([1, 2]);
});

test("an open range excludes missing values", () => {
  setColumnFilter("tempo", { low: 0 });
  expect(filteredRows.value).toEqual([0, 1, 2]);
});

test("the categories of one column form a union, which may include missing values", () => {
  toggleCategoryFilter("genre", "Techno");
  toggleCategoryFilter("genre", "");
  expect(filteredRows.value).toEqual([0, 3]);
});

test("toggling a category twice removes the filter", () => {
  toggleCategoryFilter("genre", "jazz");
  toggleCategoryFilter("genre", "jazz");
  expect(filterMask.value).toBeNull();
});

test("the filters of different columns intersect", () => {
  toggleCategoryFilter("genre", "jazz");
  setColumnFilter("tempo", { low: 80 });
  expect(filteredRows.value).toEqual([1]);
});

test("a filter on a column that the map lacks is ignored", () => {
  setColumnFilter("pitch", { low: 100 });
  expect(filterMask.value).toBeNull();
});

test("a collection filter keeps its members", () => {
  savedLists.value = { collection: [{ name: "picks", rows: [3, 1], missing: [] }], playlist: [] };
  collectionFilter.value = "picks";
  expect(filteredRows.value).toEqual([1, 3]);
});

test("a remap excludes the rows without a position", () => {
  remappedPositions.value = Float32Array.of(0, 0, Number.NaN, Number.NaN, 1, 1, 2, 2);
  expect(filteredRows.value).toEqual([0, 2, 3]);
});
