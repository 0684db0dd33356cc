import type { CategoricalColumn, Column, NumericColumn } from "../api/types";

const QUANTILE_SAMPLE_SIZE = 4000;

export function isCategorical(column: Column): column is CategoricalColumn {
  return "codes" in column;
}

/** Return a cell's value. A missing value is "" in a categorical column and NaN in a numeric one. */
export function getCell(column: Column, row: number): string | number {
  return isCategorical(column) ? (column.names[column.codes[row]] ?? "") : column.values[row];
}

/** Estimate `count` evenly spaced quantiles, from the minimum to the maximum, ignoring NaN. */
export function computeQuantiles({ values }: NumericColumn, count: number): number[] {
  const sample: number[] = [];
  const stride = Math.ceil(values.length / QUANTILE_SAMPLE_SIZE);
  for (let row = 0; row < values.length; row += stride) {
    if (!Number.isNaN(values[row])) sample.push(values[row]);
  }
  sample.sort((a, b) => a - b);
  return Array.from({ length: count }, (_, index) => {
    const rank = Math.round((index * (sample.length - 1)) / (count - 1));
    return sample[rank] ?? Number.NaN;
  });
}

/** Count the rows of each category, indexed by code + 1. Index 0 counts the missing values. */
export function countCategories({ names, codes }: CategoricalColumn): Int32Array {
  const counts = new Int32Array(names.length + 1);
  for (let row = 0; row < codes.length; row++) counts[codes[row] + 1]++;
  return counts;
}

/** Sort rows by a column. Rows with a missing value come last in either direction. */
export function sortRows(rows: number[], column: Column, descending: boolean): number[] {
  // Codes are assigned in the order of their names.
  const keys = isCategorical(column) ? column.codes : column.values;
  const isMissing = isCategorical(column)
    ? (row: number) => keys[row] < 0
    : (row: number) => Number.isNaN(keys[row]);
  const sign = descending ? -1 : 1;
  return rows
    .filter((row) => !isMissing(row))
    .sort((a, b) => sign * (keys[a] - keys[b]))
    .concat(rows.filter(isMissing));
}
