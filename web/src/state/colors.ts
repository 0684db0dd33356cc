import { computed } from "@preact/signals";
import { rgb } from "d3-color";
import { interpolateViridis } from "d3-scale-chromatic";
import type { CategoricalColumn, NumericColumn } from "../api/types";
import { computeQuantiles, isCategorical } from "./columns";
import { createPersistedSignal } from "./persistence";
import { columns, items } from "./project";
import { isDarkTheme } from "./theme";

// Okabe and Ito's palette, then Paul Tol's. Both are distinguishable with color blindness.
const LIGHT_THEME_PALETTE =
  "#0072b2 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00 #332288 #999933 #882255 #d9c514 #222222 #7fcdbb";
const DARK_THEME_PALETTE =
  "#3d8fe0 #e69f00 #12b886 #e08bbb #9fdcff #e8622c #9a86f2 #a6a63c #c2407e #f0e442 #ffffff #99ddcc";
/** A power of two, for the binary search. */
const GRADIENT_STEP_COUNT = 64;
/** The categorical columns to color by default, in order, with the categories that each needs. */
const DEFAULT_COLOR_COLUMNS = [
  { name: "predicted", minCategoryCount: 1 },
  { name: "label", minCategoryCount: 1 },
  { name: "folder", minCategoryCount: 2 },
  { name: "source", minCategoryCount: 2 },
  { name: "file", minCategoryCount: 2 },
];
const FALLBACK_COLOR_COLUMN = "brightness";

const palette = computed(() =>
  (isDarkTheme.value ? DARK_THEME_PALETTE : LIGHT_THEME_PALETTE).split(" "),
);
const missingValueColor = computed(() => (isDarkTheme.value ? "#5b6370" : "#b4bac4"));

export const requestedColorColumn = createPersistedSignal("colour", "");

/** The name of the column that colors the points, or "" for a uniform color. */
export const colorColumnName = computed(() => {
  if (columns.value.has(requestedColorColumn.value)) return requestedColorColumn.value;
  for (const { name, minCategoryCount } of DEFAULT_COLOR_COLUMNS) {
    const column = columns.value.get(name);
    if (column && isCategorical(column) && column.names.length >= minCategoryCount) return name;
  }
  return columns.value.has(FALLBACK_COLOR_COLUMN) ? FALLBACK_COLOR_COLUMN : "";
});

/** One packed RGBA value per row, with red in the lowest byte. */
export const pointColors = computed(() => {
  const column = columns.value.get(colorColumnName.value);
  const rowCount = items.value?.count ?? 0;
  if (!column) return new Uint32Array(rowCount).fill(packColor(getCategoryColor(0)));
  return isCategorical(column)
    ? computeCategoryColors(column, rowCount)
    : computeGradientColors(column, rowCount);
});

export function getCategoryColor(code: number): string {
  return code < 0 ? missingValueColor.value : palette.value[code % palette.value.length];
}

/** Sample viridis at `fraction`, without the end that has no contrast with the background. */
export function getGradientColor(fraction: number): string {
  return interpolateViridis(isDarkTheme.value ? 0.18 + 0.82 * fraction : 0.92 * fraction);
}

export function getRowColor(row: number): string {
  const color = pointColors.value[row];
  return `rgb(${color & 255} ${(color >> 8) & 255} ${(color >> 16) & 255})`;
}

function packColor(cssColor: string): number {
  const { r, g, b } = rgb(cssColor);
  return (r | (g << 8) | (b << 16) | (255 << 24)) >>> 0;
}

function computeCategoryColors({ codes }: CategoricalColumn, rowCount: number): Uint32Array {
  const packedPalette = Uint32Array.from(palette.value, packColor);
  const missingColor = packColor(missingValueColor.value);
  const colors = new Uint32Array(rowCount);
  for (let row = 0; row < rowCount; row++) {
    colors[row] = codes[row] < 0 ? missingColor : packedPalette[codes[row] % packedPalette.length];
  }
  return colors;
}

/** Color by rank and not by value, so that outliers do not compress the range. */
function computeGradientColors(column: NumericColumn, rowCount: number): Uint32Array {
  const thresholds = computeQuantiles(column, GRADIENT_STEP_COUNT);
  const stepColors = thresholds.map((_, step) =>
    packColor(getGradientColor(step / (GRADIENT_STEP_COUNT - 1))),
  );
  const missingColor = packColor(missingValueColor.value);
  const colors = new Uint32Array(rowCount);
  for (let row = 0; row < rowCount; row++) {
    const value = column.values[row];
    let step = 0;
    for (let stride = GRADIENT_STEP_COUNT / 2; stride >= 1; stride /= 2) {
      if (value >= thresholds[step + stride]) step += stride;
    }
    colors[row] = Number.isNaN(value) ? missingColor : stepColors[step];
  }
  return colors;
}
