/** Pointer input on the map: hover to preview, click to make current, drag to pan or to lasso. */
import { signal } from "@preact/signals";
import { prefetchPreviews } from "../audio/previews";
import { activePanel } from "../state/panels";
import {
  clearSelection,
  selectedRows,
  setCurrentRow,
  setHoveredRow,
  toggleRowSelection,
} from "../state/selection";
import { camera, type Point } from "./camera";
import { findNearestRows, findRowsInPolygon } from "./picking";
import { attachZoom } from "./zoom";

const HIT_MARGIN_PIXELS = 9;
const PREFETCH_DELAY_MS = 80;
const PREFETCH_RADIUS_PIXELS = 80;
const PREFETCH_COUNT = 7;
const MIN_LASSO_VERTICES = 4;

export const isLassoMode = signal(false);
export const lassoPath = signal<Point[]>([]);

function isLassoEvent(event: MouseEvent): boolean {
  return event.type !== "wheel" && (event.shiftKey || isLassoMode.value);
}

export function attachGestures(surface: HTMLElement) {
  attachZoom(surface, isLassoEvent);
  let prefetchTimer = 0;
  /** The click event that follows a lasso must be ignored. */
  let hasCompletedLasso = false;

  const getPointerPosition = (event: MouseEvent): Point => {
    const { left, top } = surface.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  const findRowUnderPointer = (event: MouseEvent): number | null => {
    const hitRadius = camera.value.pointRadius + HIT_MARGIN_PIXELS;
    return findNearestRows(getPointerPosition(event), hitRadius, 1)[0] ?? null;
  };
  const prefetchAroundPointer = (event: MouseEvent) => {
    const position = getPointerPosition(event);
    void prefetchPreviews(findNearestRows(position, PREFETCH_RADIUS_PIXELS, PREFETCH_COUNT));
  };
  const finishLasso = (event: PointerEvent) => {
    hasCompletedLasso = lassoPath.value.length >= MIN_LASSO_VERTICES;
    if (hasCompletedLasso) {
      const retainedRows = event.ctrlKey || event.metaKey ? selectedRows.value : [];
      selectedRows.value = [...new Set([...retainedRows, ...findRowsInPolygon(lassoPath.value)])];
    }
    lassoPath.value = [];
  };

  surface.onpointerdown = (event) => {
    hasCompletedLasso = false;
    if (event.button || !isLassoEvent(event)) return;
    surface.setPointerCapture(event.pointerId);
    lassoPath.value = [getPointerPosition(event)];
  };
  surface.onpointermove = (event) => {
    if (lassoPath.value.length) lassoPath.value = [...lassoPath.value, getPointerPosition(event)];
    if (event.buttons) return;
    setHoveredRow(findRowUnderPointer(event));
    clearTimeout(prefetchTimer);
    prefetchTimer = window.setTimeout(prefetchAroundPointer, PREFETCH_DELAY_MS, event);
  };
  surface.onpointerleave = () => setHoveredRow(null);
  surface.onpointerup = finishLasso;
  surface.onpointercancel = finishLasso;
  surface.onclick = (event) => {
    if (!hasCompletedLasso) handleClick(event, findRowUnderPointer(event));
  };
}

function handleClick(event: MouseEvent, row: number | null) {
  if (row !== null && (event.shiftKey || event.ctrlKey || event.metaKey)) {
    toggleRowSelection(row);
    return;
  }
  clearSelection();
  setCurrentRow(row);
  if (row !== null && ["Filter", "Maps"].includes(activePanel.value)) activePanel.value = "Item";
}
