/** The positions from which the points are animated when the layout changes. */
import type { ItemTable } from "../state/itemTable";

/** Matching more items than this by name would delay the new map. */
const MAX_MATCHED_ITEMS = 100_000;

/** Interpolate linearly. A row without a start position is at its end position throughout. */
export function interpolatePositions(
  startPositions: Float32Array,
  endPositions: Float32Array,
  progress: number,
): Float32Array {
  if (progress === 1) return endPositions;
  return endPositions.map((end, index) => {
    const displacement = startPositions[index] - end || 0;
    return end + (1 - progress) * displacement;
  });
}

/** Reorder `xy` from the rows of `oldItems` to those of `newItems`. New items are NaN. */
export function reindexPositions(
  xy: Float32Array,
  oldItems: ItemTable,
  newItems: ItemTable | null,
): Float32Array {
  if (oldItems === newItems) return xy;
  const reindexed = new Float32Array(2 * (newItems?.count ?? 0)).fill(Number.NaN);
  if (!newItems || newItems.count > MAX_MATCHED_ITEMS) return reindexed;
  const oldRowsByName = new Map(
    Array.from({ length: oldItems.count }, (_, row) => [oldItems.getName(row), row]),
  );
  for (let row = 0; row < newItems.count; row++) {
    const oldRow = oldRowsByName.get(newItems.getName(row));
    if (oldRow !== undefined) reindexed.set(xy.subarray(2 * oldRow, 2 * oldRow + 2), 2 * row);
  }
  return reindexed;
}
