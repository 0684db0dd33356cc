import { rgb } from "d3-color";
import { beforeEach, expect, test } from "vitest";
import type { Columns } from "../../src/api/types";
import {
  colorColumnName,
  getCategoryColor,
  getGradientColor,
  getRowColor,
  pointColors,
  requestedColorColumn,
} from "../../src/state/colors";
import { isDarkTheme } from "../../src/state/theme";
import { createCategoricalColumn, createNumericColumn, showItems } from "../fixtures";

function showColumns(columns: Columns) {
  showItems(["a", "b", "c"], { columns });
}

function expectRowColor(row: number, cssColor: string) {
  const { r, g, b } = rgb(cssColor);
  expect(getRowColor(row)).toBe(`rgb(${r} ${g} ${b})`);
}

beforeEach(() => {
  requestedColorColumn.value = "";
  isDarkTheme.value = false;
});

const ONE_CATEGORY = createCategoricalColumn("x", "", "");
const TWO_CATEGORIES = createCategoricalColumn("y", "x", "");
const NUMBERS = createNumericColumn(1, 2, Number.NaN);

test.for<{ columns: Columns; expected: string }>([
  { columns: { folder: TWO_CATEGORIES, label: ONE_CATEGORY }, expected: "label" },
  { columns: { folder: TWO_CATEGORIES, brightness: NUMBERS }, expected: "folder" },
  { columns: { folder: ONE_CATEGORY, brightness: NUMBERS }, expected: "brightness" },
  { columns: { other: NUMBERS }, expected: "" },
])("the default color column is $expected", ({ columns, expected }) => {
  showColumns(columns);
  expect(colorColumnName.value).toBe(expected);
});

test("a requested column that the map lacks falls back to the default", () => {
  requestedColorColumn.value = "tempo";
  showColumns({ folder: TWO_CATEGORIES });
  expect(colorColumnName.value).toBe("folder");
});

test("points have the colors of their categories in the legend", () => {
  showColumns({ folder: TWO_CATEGORIES });
  for (const [row, code] of TWO_CATEGORIES.codes.entries())
    expectRowColor(row, getCategoryColor(code));
});

test("a missing number has the color of a missing category", () => {
  showColumns({ brightness: NUMBERS });
  expectRowColor(2, getCategoryColor(-1));
});

test("the maximum has the last color of the gradient", () => {
  showColumns({ brightness: NUMBERS });
  expectRowColor(1, getGradientColor(1));
});

test("an outlier does not change the gradient's colors", () => {
  showColumns({ brightness: createNumericColumn(1, 2, 3) });
  const expected = pointColors.value;
  showColumns({ brightness: createNumericColumn(1, 2, 1e9) });
  expect(pointColors.value).toEqual(expected);
  expect(new Set(expected).size).toBe(3);
});

test("changing the theme recolors the points", () => {
  showColumns({ folder: TWO_CATEGORIES });
  const lightColor = getRowColor(1);
  isDarkTheme.value = true;
  expect(getRowColor(1)).not.toBe(lightColor);
});
