import { beforeEach, expect, test } from "vitest";
import { getScreenPosition, viewportSize, zoomTransform } from "../../src/map/camera";
import { findCoincidentRows, findNearestRows, findRowsInViewport } from "../../src/map/picking";
import { searchText } from "../../src/state/filters";
import { showItems } from "../fixtures";

// One unit is 5.76 pixels. "copy" coincides with "near".
const POSITIONS = {
  far: [100, 100],
  middle: [3, 0],
  near: [1, 0],
  origin: [0, 0],
  copy: [1, 0],
  unplaced: [Number.NaN, Number.NaN],
};

beforeEach(() => {
  viewportSize.value = { width: 1000, height: 700 };
  zoomTransform.value = { k: 1, x: 0, y: 0 };
  searchText.value = "";
  showItems(Object.keys(POSITIONS), { xy: Object.values(POSITIONS).flat() });
});

test("rows are ordered by distance, then by row", () => {
  expect(findNearestRows(getScreenPosition(3), 40, 10)).toEqual([3, 2, 4, 1]);
});

test("rows beyond the radius are omitted", () => {
  expect(findNearestRows(getScreenPosition(3), 10, 10)).toEqual([3, 2, 4]);
});

test("the count is limited", () => {
  expect(findNearestRows(getScreenPosition(3), 40, 2)).toEqual([3, 2]);
});

test("a row that fails the filters cannot be picked", () => {
  searchText.value = "middle";
  expect(findNearestRows(getScreenPosition(3), 40, 1)).toEqual([1]);
});

test("the radius is in screen pixels at any zoom", () => {
  zoomTransform.value = { k: 4, x: 0, y: 0 };
  expect(findNearestRows(getScreenPosition(3), 10, 10)).toEqual([3]);
});

test("coincident rows include the row itself", () => {
  expect(findCoincidentRows(4)).toEqual([2, 4]);
});

test("the viewport excludes rows that are panned out or have no position", () => {
  zoomTransform.value = { k: 1, x: 400, y: 0 };
  expect(findRowsInViewport().sort()).toEqual([1, 2, 3, 4]);
});
