/** The project and the displayed map, as last received from the server or the exported page. */
import { batch, computed, signal } from "@preact/signals";
import { getEmbeddedProject } from "../api/embedded";
import * as api from "../api/endpoints";
import type {
  Column,
  Columns,
  ProjectState,
  SavedLists,
  ServerConfig,
  ViewData,
} from "../api/types";
import { ItemTable } from "./itemTable";
import { createPersistedSignal } from "./persistence";
import { reindexTrackedRows } from "./trackedRows";

const NO_LISTS: SavedLists = { collection: [], playlist: [] };

export const serverConfig = signal<ServerConfig | null>(null);
export const projectState = signal<ProjectState | null>(null);
export const isJobRunning = computed(() => projectState.value?.job?.running === true);
export const requestedMapName = createPersistedSignal<string | null>("map", null);
export const view = signal<ViewData | null>(null);
export const items = signal<ItemTable | null>(null);
export const labelColumns = signal<Columns>({});
export const savedLists = signal(NO_LISTS);
/** The trustworthiness of each item, once it has been requested. */
export const itemTrustworthiness = signal<Float32Array | null>(null);
/** The positions of an embedding that is still being optimized. */
export const intermediatePositions = signal<Float32Array | null>(null);
/** The positions of a selection that was embedded on its own. Other rows are NaN. */
export const remappedPositions = signal<Float32Array | null>(null);

/** The displayed positions, as x and y interleaved. */
export const positions = computed(
  () => remappedPositions.value ?? intermediatePositions.value ?? view.value?.xy ?? null,
);

export const columns = computed(() => {
  const columnsByName = new Map<string, Column>([
    ...Object.entries(items.value?.data.columns ?? {}),
    ...Object.entries(labelColumns.value),
  ]);
  if (itemTrustworthiness.value) {
    columnsByName.set("trustworthiness", { values: itemTrustworthiness.value });
  }
  return columnsByName;
});

export function hasAudio(): boolean {
  const embeddedProject = getEmbeddedProject();
  return embeddedProject ? embeddedProject.previews !== null : items.value?.data.playable === true;
}

/** Return the id of the displayed view, without subscribing to it. */
export function getViewId(): number {
  const viewId = view.peek()?.id;
  if (viewId === undefined) throw new Error("No map is loaded yet.");
  return viewId;
}

/** Display a view. `viewData.items` is null if the items are those already loaded. */
export function setView(viewData: ViewData, newLabelColumns: Columns) {
  batch(() => {
    if (viewData.items) {
      const newItems = new ItemTable(viewData.items);
      reindexTrackedRows(items.value, newItems);
      items.value = newItems;
      savedLists.value = NO_LISTS;
    }
    view.value = viewData;
    labelColumns.value = newLabelColumns;
    itemTrustworthiness.value = null;
    remappedPositions.value = null;
    intermediatePositions.value = null;
  });
}

/**
 * Create a function that sends a request about the displayed view and passes the response to
 * `onResponse`. A request that a later one supersedes resolves with the later one. A response is
 * discarded if the view has changed in the meantime.
 */
export function createLatestRequestRunner<T>(onResponse: (response: T) => void) {
  let latestRequest: Promise<void>;
  return (sendRequest: (viewId: number) => Promise<T>): Promise<void> => {
    const requestedView = view.peek();
    const request: Promise<void> = sendRequest(getViewId()).then((response) => {
      if (request !== latestRequest) return latestRequest;
      if (requestedView === view.peek()) onResponse(response);
    });
    latestRequest = request;
    return request;
  };
}

const runLabelColumnsRequest = createLatestRequestRunner<Columns>((response) => {
  labelColumns.value = response;
});
const runSavedListsRequest = createLatestRequestRunner<SavedLists>((response) => {
  savedLists.value = response;
});

export function refreshLabelColumns() {
  return runLabelColumnsRequest(api.fetchLabelColumns);
}

export function refreshSavedLists() {
  return runSavedListsRequest(api.fetchSavedLists);
}
