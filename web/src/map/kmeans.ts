import type { Point } from "./camera";

const ITERATION_COUNT = 4;

export function computeSquaredDistance(xy: Float32Array, row: number, point: Point): number {
  return (xy[2 * row] - point[0]) ** 2 + (xy[2 * row + 1] - point[1]) ** 2;
}

/**
 * Partition `rows` by k-means on their interleaved positions `xy`. Return at most `clusterCount`
 * nonempty clusters, largest first. The result is deterministic.
 */
export function clusterRows(xy: Float32Array, rows: number[], clusterCount: number): number[][] {
  if (!clusterCount) return [];
  let centers = selectFarthestPoints(xy, rows, clusterCount);
  let clusters: number[][] = [];
  for (let iteration = 0; iteration < ITERATION_COUNT; iteration++) {
    clusters = assignToCenters(xy, rows, centers).filter((cluster) => cluster.length);
    centers = clusters.map((cluster) => computeCentroid(xy, cluster));
  }
  return clusters.sort((a, b) => b.length - a.length);
}

/** Select initial centers by farthest-first traversal. */
function selectFarthestPoints(xy: Float32Array, rows: number[], count: number): Point[] {
  const centers: Point[] = [];
  const minDistances = rows.map(() => Infinity);
  while (centers.length < count) {
    const farthestRow = rows[minDistances.indexOf(Math.max(...minDistances))];
    const center: Point = [xy[2 * farthestRow], xy[2 * farthestRow + 1]];
    centers.push(center);
    for (let index = 0; index < rows.length; index++) {
      const distance = computeSquaredDistance(xy, rows[index], center);
      minDistances[index] = Math.min(minDistances[index], distance);
    }
  }
  return centers;
}

function assignToCenters(xy: Float32Array, rows: number[], centers: Point[]): number[][] {
  const clusters = centers.map((): number[] => []);
  for (const row of rows) {
    let nearestIndex = 0;
    let minDistance = Infinity;
    for (let index = 0; index < centers.length; index++) {
      const distance = computeSquaredDistance(xy, row, centers[index]);
      if (distance < minDistance) {
        nearestIndex = index;
        minDistance = distance;
      }
    }
    clusters[nearestIndex].push(row);
  }
  return clusters;
}

function computeCentroid(xy: Float32Array, rows: number[]): Point {
  const computeMean = (axis: number) =>
    rows.reduce((sum, row) => sum + xy[2 * row + axis], 0) / rows.length;
  return [computeMean(0), computeMean(1)];
}
