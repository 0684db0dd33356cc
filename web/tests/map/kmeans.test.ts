import { expect, test } from "vitest";
import { clusterRows } from "../../src/map/kmeans";

test("separated groups are recovered, largest first", () => {
  const xy = Float32Array.of(0, 0, 9, 9, 0, 9, 9, 8, 0, 8, 8, 9);
  expect(clusterRows(xy, [0, 1, 2, 3, 4, 5], 3)).toEqual([[1, 3, 5], [2, 4], [0]]);
});

test("coincident points form one cluster", () => {
  expect(clusterRows(new Float32Array(6), [0, 1, 2], 2)).toEqual([[0, 1, 2]]);
});

test("zero clusters can be requested", () => {
  expect(clusterRows(new Float32Array(2), [0], 0)).toEqual([]);
});
