/** Panning and zooming, through d3-zoom. */
import { effect, untracked } from "@preact/signals";
import { type Selection, select } from "d3-selection";
import { type ZoomBehavior, zoom, zoomIdentity } from "d3-zoom";
import { items } from "../state/project";
import { currentRow } from "../state/selection";
import {
  getScreenPosition,
  isOutsideViewport,
  isViewportMeasured,
  viewportSize,
  zoomTransform,
} from "./camera";

const ZOOM_STEP = 1.6;
const SCALE_EXTENT: [number, number] = [0.5, 2000];
const MAX_CLICK_DISTANCE = 4;

/** Null until the map is mounted, and without WebGL. */
let controller: {
  behavior: ZoomBehavior<HTMLElement, unknown>;
  target: Selection<HTMLElement, unknown, null, undefined>;
} | null = null;

/** Pan and zoom on `surface`, for the primary-button events that `shouldIgnore` does not claim. */
export function attachZoom(surface: HTMLElement, shouldIgnore: (event: MouseEvent) => boolean) {
  const behavior = zoom<HTMLElement, unknown>()
    .scaleExtent(SCALE_EXTENT)
    .clickDistance(MAX_CLICK_DISTANCE)
    .filter((event) => !event.button && !shouldIgnore(event))
    .on("zoom", ({ transform: { k, x, y } }) => {
      zoomTransform.value = { k, x, y };
    });
  const target = select(surface).call(behavior).on("dblclick.zoom", null);
  const { k, x, y } = zoomTransform.value;
  behavior.transform(target, zoomIdentity.translate(x, y).scale(k));
  controller = { behavior, target };
  keepCurrentRowVisible();
}

export function zoomIn() {
  controller?.behavior.scaleBy(controller.target, ZOOM_STEP);
}

export function zoomOut() {
  controller?.behavior.scaleBy(controller.target, 1 / ZOOM_STEP);
}

export function resetZoom() {
  controller?.behavior.transform(controller.target, zoomIdentity);
}

/** Pan to an item that is made current from a list or by the keyboard. */
function keepCurrentRowVisible() {
  let previousItems = items.peek();
  effect(() => {
    const row = currentRow.value;
    // A reload or a rebuild also changes the row, and must keep the camera.
    const haveItemsChanged = items.value !== previousItems;
    previousItems = items.value;
    if (row !== null && !haveItemsChanged) untracked(() => centerRowIfHidden(row));
  });
}

function centerRowIfHidden(row: number) {
  const [x, y] = getScreenPosition(row);
  if (!isViewportMeasured() || !isOutsideViewport([x, y])) return;
  const { width, height } = viewportSize.value;
  const { k } = zoomTransform.value;
  controller?.behavior.translateBy(controller.target, (width / 2 - x) / k, (height / 2 - y) / k);
}
