/** Binds the state to the two canvases. Each is redrawn only when one of its inputs changes. */
import { computed, effect, signal } from "@preact/signals";
import { pointColors } from "../state/colors";
import { filterMask } from "../state/filters";
import type { ItemTable } from "../state/itemTable";
import { intermediatePositions, items } from "../state/project";
import { selectedRows } from "../state/selection";
import { camera, normalizedPositions, viewportSize } from "./camera";
import { drawOverlay } from "./overlay";
import { buildSpatialIndex } from "./picking";
import { Emphasis, type Frame, PointRenderer } from "./pointRenderer";
import { interpolatePositions, reindexPositions } from "./transitions";

const TRANSITION_MS = 700;
/** About one polling interval, so that a running optimization moves continuously. */
const INTERMEDIATE_TRANSITION_MS = 220;
const FIRST_INDEX_DELAY_MS = 50;
const INDEX_DELAY_MS = 100;

const transitionProgress = signal(1);
let transitionFrameId = 0;

const pointEmphasis = computed(() => {
  const emphasis = new Uint8Array(items.value?.count ?? 0);
  if (selectedRows.value.length) {
    for (const row of selectedRows.value) emphasis[row] = Emphasis.selected;
  } else if (filterMask.value) {
    emphasis.set(filterMask.value); // 0 and 1 are Emphasis.dimmed and Emphasis.normal.
  } else {
    emphasis.fill(Emphasis.normal);
  }
  return emphasis;
});

/** Keep the points drawn on `canvas`. Return a function that stops that. */
export function bindPointCanvas(canvas: HTMLCanvasElement, gl: WebGL2RenderingContext): () => void {
  const renderer = new PointRenderer(gl);
  let frame: Frame;
  let drawFrameId = 0;
  const scheduleDraw = () => {
    cancelAnimationFrame(drawFrameId);
    drawFrameId = requestAnimationFrame(() => {
      resizeCanvas(canvas);
      renderer.draw(frame);
    });
  };

  const disposers = [
    bindPositions(renderer, scheduleDraw),
    effect(() => {
      renderer.setColors(pointColors.value);
      scheduleDraw();
    }),
    effect(() => {
      renderer.setEmphasis(pointEmphasis.value);
      scheduleDraw();
    }),
    effect(() => {
      frame = computeFrame();
      scheduleDraw();
    }),
  ];
  return () => {
    for (const dispose of disposers) dispose();
  };
}

export function bindOverlayCanvas(canvas: HTMLCanvasElement) {
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  const isStationary = computed(
    () => transitionProgress.value === 1 && !intermediatePositions.value,
  );
  effect(() => {
    resizeCanvas(canvas);
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, viewportSize.value.width, viewportSize.value.height);
    if (isStationary.value && items.value) drawOverlay(context);
  });
}

/** Upload the positions whenever they change, and animate from where the points are. */
function bindPositions(renderer: PointRenderer, onUpload: () => void): () => void {
  let previous: { start: Float32Array; end: Float32Array; itemTable: ItemTable } | null = null;
  return effect(() => {
    const end = normalizedPositions.value;
    const itemTable = items.peek();
    let start = end;
    if (previous) {
      const current = interpolatePositions(previous.start, previous.end, transitionProgress.peek());
      start = reindexPositions(current, previous.itemTable, itemTable);
    }
    const durationMs = previous ? getTransitionDuration() : 0;
    const indexDelayMs = previous ? durationMs + INDEX_DELAY_MS : FIRST_INDEX_DELAY_MS;
    previous = itemTable && { start, end, itemTable };

    renderer.setPositions(start, end);
    animateTransition(durationMs);
    onUpload();
    const timer = setTimeout(buildSpatialIndex, indexDelayMs);
    return () => clearTimeout(timer);
  });
}

function getTransitionDuration(): number {
  if (intermediatePositions.peek()) return INTERMEDIATE_TRANSITION_MS;
  return matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : TRANSITION_MS;
}

/** Advance `transitionProgress` from 0 to 1 with smoothstep easing. */
function animateTransition(durationMs: number) {
  const startTime = performance.now();
  const advance = () => {
    const elapsedMs = performance.now() - startTime;
    const fraction = elapsedMs < durationMs ? elapsedMs / durationMs : 1;
    transitionProgress.value = fraction * fraction * (3 - 2 * fraction);
    if (fraction < 1) transitionFrameId = requestAnimationFrame(advance);
  };
  cancelAnimationFrame(transitionFrameId);
  advance();
}

function computeFrame(): Frame {
  const { scale, pointRadius, toMap } = camera.value;
  const { width, height } = viewportSize.value;
  return {
    center: toMap(width / 2, height / 2),
    scale: scale * devicePixelRatio,
    pointRadius: pointRadius * devicePixelRatio,
    progress: transitionProgress.value,
  };
}

function resizeCanvas(canvas: HTMLCanvasElement) {
  const width = Math.round(viewportSize.value.width * devicePixelRatio);
  const height = Math.round(viewportSize.value.height * devicePixelRatio);
  if (canvas.width === width && canvas.height === height) return;
  canvas.width = width;
  canvas.height = height;
}
