import { expect, test } from "vitest";
import { computeQuantiles, countCategories, sortRows } from "../../src/state/columns";
import { createCategoricalColumn, createNumericColumn } from "../fixtures";

test("quantiles ignore missing values", () => {
  const column = createNumericColumn(100, Number.NaN, 2, 10, 1, 3);
  expect(computeQuantiles(column, 3)).toEqual([1, 3, 100]);
});

test("the quantiles of a column without values are NaN", () => {
  expect(computeQuantiles(createNumericColumn(Number.NaN), 2)).toEqual([Number.NaN, Number.NaN]);
});

test("category counts start with the missing values", () => {
  expect([...countCategories(createCategoricalColumn("b", "", "a", "b", "b", ""))]).toEqual([
    2, 1, 3,
  ]);
});

test.for([
  { column: createNumericColumn(10, Number.NaN, 9), descending: false, expected: [2, 0, 1] },
  { column: createNumericColumn(10, Number.NaN, 9), descending: true, expected: [0, 2, 1] },
  { column: createCategoricalColumn("b", "", "a"), descending: false, expected: [2, 0, 1] },
  { column: createCategoricalColumn("b", "", "a"), descending: true, expected: [0, 2, 1] },
])("missing values sort last (case %#)", ({ column, descending, expected }) => {
  expect(sortRows([0, 1, 2], column, descending)).toEqual(expected);
});
