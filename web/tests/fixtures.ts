import type { CategoricalColumn, Columns, ItemsData, NumericColumn } from "../src/api/types";
import { ItemTable } from "../src/state/itemTable";
import { setView } from "../src/state/project";

export function createNumericColumn(...values: number[]): NumericColumn {
  return { values: Float64Array.from(values) };
}

/** "" is a missing value. */
export function createCategoricalColumn(...values: string[]): CategoricalColumn {
  const names = [...new Set(values.filter(Boolean))].sort();
  return { names, codes: Int32Array.from(values, (value) => names.indexOf(value)) };
}

export function createItemsData(names: string[], overrides: Partial<ItemsData> = {}): ItemsData {
  return {
    key: names.join(),
    count: names.length,
    names: new TextEncoder().encode(names.join("\0")),
    sliced: false,
    audio: true,
    playable: false,
    pictures: false,
    columns: {},
    ...overrides,
  };
}

export function createItemTable(names: string[], overrides: Partial<ItemsData> = {}): ItemTable {
  return new ItemTable(createItemsData(names, overrides));
}

/** Display a map of `names`. `xy` holds interleaved positions, which are zero by default. */
export function showItems(names: string[], options: { columns?: Columns; xy?: number[] } = {}) {
  const { columns = {}, xy = Array(2 * names.length).fill(0) } = options;
  const viewData = {
    id: 1,
    map: "tsne",
    xy: Float32Array.from(xy),
    method: "tsne",
    supervised: false,
    features: null,
    weights: {},
    items: createItemsData(names, { columns }),
  };
  setView(viewData, {});
}
