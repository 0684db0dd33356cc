/** The transform between map coordinates, normalized to [-1, 1] with y up, and CSS pixels. */
import { computed, signal } from "@preact/signals";
import { createPersistedSignal } from "../state/persistence";
import { positions } from "../state/project";

export type Point = [x: number, y: number];

interface Size {
  width: number;
  height: number;
}

/** As in d3-zoom: the scale `k`, and a translation in pixels. */
interface ZoomTransform {
  k: number;
  x: number;
  y: number;
}

interface NormalizedLayout {
  xy: Float32Array;
  /** Half the width and height of the bounding box, in map units. */
  halfExtent: Point;
}

export interface Camera {
  /** Pixels per map unit. */
  scale: number;
  pointRadius: number;
  toScreen: (mapX: number, mapY: number) => Point;
  toMap: (screenX: number, screenY: number) => Point;
}

// Margins in pixels, so that no point of the unzoomed map lies under a control.
const LEGEND_MARGIN = 200;
const CONTROL_MARGIN = 62;
const MIN_WIDTH_FOR_LEGEND_MARGIN = 3 * LEGEND_MARGIN;
const MIN_HALF_EXTENT = 0.3;
const MIN_UNZOOMED_RADIUS = 0.7;
const MAX_RADIUS = 7;

export const viewportSize = signal<Size>({ width: 1, height: 1 });
export const zoomTransform = createPersistedSignal<ZoomTransform>("zoom", { k: 1, x: 0, y: 0 });

const layout = computed(() => normalizeLayout(positions.value ?? new Float32Array()));
export const normalizedPositions = computed(() => layout.value.xy);
export const camera = computed(() =>
  createCamera(layout.value, viewportSize.value, zoomTransform.value),
);

export function getScreenPosition(row: number): Point {
  const xy = normalizedPositions.value;
  return camera.value.toScreen(xy[2 * row], xy[2 * row + 1]);
}

export function isViewportMeasured(): boolean {
  return viewportSize.value.width > 1;
}

/** A row without a position is NaN, and does not count as outside. */
export function isOutsideViewport([x, y]: Point): boolean {
  const { width, height } = viewportSize.value;
  return x < 0 || y < 0 || x > width || y > height;
}

/** Center interleaved positions and scale their longer side to [-1, 1]. NaN stays NaN. */
export function normalizeLayout(xy: Float32Array): NormalizedLayout {
  const minima = [Infinity, Infinity];
  const maxima = [-Infinity, -Infinity];
  for (let index = 0; index < xy.length; index++) {
    const axis = index % 2;
    if (xy[index] < minima[axis]) minima[axis] = xy[index];
    if (xy[index] > maxima[axis]) maxima[axis] = xy[index];
  }
  const center = [0, 1].map((axis) => (minima[axis] + maxima[axis]) / 2);
  const halfRanges = [0, 1].map((axis) => (maxima[axis] - minima[axis]) / 2);
  const divisor = Math.max(...halfRanges) || 1;
  const normalized = new Float32Array(xy.length);
  for (let index = 0; index < xy.length; index++) {
    normalized[index] = (xy[index] - center[index % 2]) / divisor;
  }
  const halfExtent = halfRanges.map((range) => Math.max(MIN_HALF_EXTENT, range / divisor || 1));
  return { xy: normalized, halfExtent: halfExtent as Point };
}

export function createCamera(
  { xy, halfExtent }: NormalizedLayout,
  { width, height }: Size,
  zoom: ZoomTransform,
): Camera {
  const leftMargin = width > MIN_WIDTH_FOR_LEGEND_MARGIN ? LEGEND_MARGIN : CONTROL_MARGIN;
  const usableWidth = Math.max(width - leftMargin - CONTROL_MARGIN, width / 2);
  const usableHeight = Math.max(height - 2 * CONTROL_MARGIN, height / 2);
  const scale = (zoom.k / 2) * Math.min(usableWidth / halfExtent[0], usableHeight / halfExtent[1]);
  const originX = (zoom.k * (width + leftMargin - CONTROL_MARGIN)) / 2 + zoom.x;
  const originY = (zoom.k * height) / 2 + zoom.y;
  return {
    scale,
    pointRadius: computePointRadius(width * height, xy.length / 2, zoom.k),
    toScreen: (mapX, mapY) => [originX + scale * mapX, originY - scale * mapY],
    toMap: (screenX, screenY) => [(screenX - originX) / scale, (originY - screenY) / scale],
  };
}

/** Return a radius in pixels that grows sublinearly with the points' spacing and with the zoom. */
function computePointRadius(viewportArea: number, pointCount: number, zoomScale: number): number {
  const meanSpacing = Math.sqrt(viewportArea / Math.max(1, pointCount));
  const unzoomedRadius = Math.max(MIN_UNZOOMED_RADIUS, 0.3 * meanSpacing ** 0.72);
  return Math.min(MAX_RADIUS, unzoomedRadius * zoomScale ** 0.4);
}
