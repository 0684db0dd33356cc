import { expect, test } from "vitest";
import { interpolatePositions, reindexPositions } from "../../src/map/transitions";
import { createItemTable } from "../fixtures";

test("positions are interpolated linearly", () => {
  expect([...interpolatePositions(Float32Array.of(0, 8), Float32Array.of(4, 0), 0.25)]).toEqual([
    1, 6,
  ]);
});

test("a row without a start position is at its end position", () => {
  const start = Float32Array.of(Number.NaN, Number.NaN);
  expect([...interpolatePositions(start, Float32Array.of(4, 2), 0.25)]).toEqual([4, 2]);
});

test("positions are matched by item name, and new items have none", () => {
  const xy = reindexPositions(
    Float32Array.of(1, 2, 3, 4),
    createItemTable(["a", "b"]),
    createItemTable(["b", "new"]),
  );
  expect([...xy]).toEqual([3, 4, Number.NaN, Number.NaN]);
});
