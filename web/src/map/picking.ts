/** Finds rows by their position on the screen. */
import { computed } from "@preact/signals";
import KDBush from "kdbush";
import { filterMask } from "../state/filters";
import { camera, normalizedPositions, type Point, viewportSize } from "./camera";
import { computeSquaredDistance } from "./kmeans";

const INDEX_NODE_SIZE = 128;
/** Replaces NaN in the index. It is far outside the map. */
const MISSING_COORDINATE = 1e6;
const INITIAL_RADIUS_FRACTION = 1 / 8;
const ALPHA_THRESHOLD = 127;

const spatialIndex = computed(() => {
  const xy = normalizedPositions.value;
  const tree = new KDBush(xy.length / 2, INDEX_NODE_SIZE, Float32Array);
  const replaceNaN = (value: number) => (Number.isNaN(value) ? MISSING_COORDINATE : value);
  for (let offset = 0; offset < xy.length; offset += 2) {
    tree.add(replaceNaN(xy[offset]), replaceNaN(xy[offset + 1]));
  }
  return tree.finish();
});

/** Build the index now, so that the first hover does not wait for it. */
export function buildSpatialIndex() {
  spatialIndex.peek();
}

/** Return up to `maxCount` rows that pass the filters within `maxRadius` pixels, nearest first. */
export function findNearestRows(screenPoint: Point, maxRadius: number, maxCount: number): number[] {
  const { scale, toMap } = camera.value;
  const mapPoint = toMap(...screenPoint);
  const xy = normalizedPositions.value;
  const mask = filterMask.value;
  const getDistance = (row: number) => computeSquaredDistance(xy, row, mapPoint);
  // The radius starts small, because a dense map has thousands of points within `maxRadius`.
  for (let radius = maxRadius * INITIAL_RADIUS_FRACTION; ; radius *= 2) {
    const rows = spatialIndex.value
      .within(...mapPoint, radius / scale)
      .filter((row) => !mask || mask[row]);
    if (rows.length >= maxCount || radius >= maxRadius) {
      return rows.sort((a, b) => getDistance(a) - getDistance(b) || a - b).slice(0, maxCount);
    }
  }
}

/** Return the rows at exactly the position of `row`, including `row`. */
export function findCoincidentRows(row: number): number[] {
  const xy = normalizedPositions.value;
  const rows: number[] = [];
  for (let offset = 0; offset < xy.length; offset += 2) {
    if (xy[offset] === xy[2 * row] && xy[offset + 1] === xy[2 * row + 1]) rows.push(offset / 2);
  }
  return rows;
}

export function findRowsInViewport(): number[] {
  const { width, height } = viewportSize.value;
  const bottomLeft = camera.value.toMap(0, height);
  const topRight = camera.value.toMap(width, 0);
  return spatialIndex.value.range(...bottomLeft, ...topRight);
}

export function tracePath(context: CanvasPath, points: Point[]) {
  for (const point of points) context.lineTo(...point);
}

/**
 * Return the rows that pass the filters inside a polygon in screen coordinates. The polygon is
 * rasterized once, so the cost per row is independent of its vertex count.
 */
export function findRowsInPolygon(polygon: Point[]): number[] {
  const width = Math.ceil(viewportSize.value.width);
  const height = Math.ceil(viewportSize.value.height);
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) return [];
  tracePath(context, polygon);
  context.fill();
  const pixels = context.getImageData(0, 0, width, height).data;

  const xy = normalizedPositions.value;
  const mask = filterMask.value;
  const { scale, toScreen } = camera.value;
  const [originX, originY] = toScreen(0, 0);
  const rows: number[] = [];
  for (let row = 0; row < xy.length / 2; row++) {
    const x = Math.floor(originX + scale * xy[2 * row]);
    const y = Math.floor(originY - scale * xy[2 * row + 1]);
    const isInside = x >= 0 && x < width && pixels[4 * (y * width + x) + 3] > ALPHA_THRESHOLD;
    if (isInside && (!mask || mask[row])) rows.push(row);
  }
  return rows;
}
