/** Draws the names of the regions. */
import { effect, signal } from "@preact/signals";
import { createPersistedSignal } from "../state/persistence";
import { columns, intermediatePositions, items } from "../state/project";
import { camera, isOutsideViewport, normalizedPositions, zoomTransform } from "./camera";
import { backgroundColor, foregroundColor } from "./overlayColors";
import { computeRegions, type Region } from "./regions";

interface PlacedLabel {
  text: string;
  x: number;
  y: number;
  halfWidth: number;
}

const NAMING_DELAY_MS = 300;
const MAX_LABEL_LENGTH = 26;
/** Shows each level slightly before the zoom reaches its power of two. */
const LEVEL_ZOOM_BIAS = 1.1;
// In pixels.
const LABEL_PADDING = 8;
const LABEL_HEIGHT = 22;
const MIN_REPEAT_DISTANCE = 240;

export const showRegionNames = createPersistedSignal("names", true);
/** The regions, and the positions from which they were computed. */
const namedLayout = signal<{ xy: Float32Array; regions: Region[] } | null>(null);

/** Compute the regions once the map is drawn and its positions have stopped changing. */
export function initializeRegionLabels() {
  effect(() => {
    const xy = normalizedPositions.value;
    const itemTable = items.value;
    const columnsByName = columns.value;
    if (!itemTable || intermediatePositions.value || !showRegionNames.value) return;
    const timer = setTimeout(() => {
      namedLayout.value = { xy, regions: computeRegions(xy, itemTable, columnsByName) };
    }, NAMING_DELAY_MS);
    return () => clearTimeout(timer);
  });
}

export function drawRegionLabels(context: CanvasRenderingContext2D) {
  if (!showRegionNames.value || namedLayout.value?.xy !== normalizedPositions.value) return;
  const maxLevel = Math.floor(Math.log2(Math.max(1, zoomTransform.value.k * LEVEL_ZOOM_BIAS)));
  const placedLabels: PlacedLabel[] = [];
  for (const region of namedLayout.value.regions) {
    const [x, y] = camera.value.toScreen(region.x, region.y);
    if (region.level > maxLevel || isOutsideViewport([x, y])) continue;
    const text = truncateLabel(region.name);
    context.font = `${region.level ? "500 11.5px" : "600 13px"} Inter, system-ui, sans-serif`;
    const label = { text, x, y, halfWidth: context.measureText(text).width / 2 + LABEL_PADDING };
    if (placedLabels.some((other) => areLabelsTooClose(label, other))) continue;
    placedLabels.push(label);
    context.strokeStyle = `${backgroundColor.value}d9`;
    context.lineWidth = 4;
    context.strokeText(text, x, y);
    context.fillStyle = foregroundColor.value;
    context.fillText(text, x, y);
  }
}

function truncateLabel(text: string): string {
  return text.length > MAX_LABEL_LENGTH ? `${text.slice(0, MAX_LABEL_LENGTH - 1)}…` : text;
}

function areLabelsTooClose(a: PlacedLabel, b: PlacedLabel): boolean {
  const distanceX = Math.abs(a.x - b.x);
  const distanceY = Math.abs(a.y - b.y);
  if (a.text === b.text) return Math.hypot(distanceX, distanceY) < MIN_REPEAT_DISTANCE;
  return distanceX < a.halfWidth + b.halfWidth && distanceY < LABEL_HEIGHT;
}
