/** The nearest neighbors of the current item, of a selection, or of an uploaded file. */
import { computed, effect, signal } from "@preact/signals";
import { getEmbeddedNeighbors, getEmbeddedProject } from "../api/embedded";
import * as api from "../api/endpoints";
import type { Matches } from "../api/types";
import { encodedFilterMask, filterMask, passesFilters } from "./filters";
import { reportErrors, showError } from "./notifications";
import { activePanel } from "./panels";
import { createLatestRequestRunner, view } from "./project";
import {
  currentRow,
  hoveredRow,
  previewHistory,
  queryTitle,
  setCurrentRow,
  setHoveredRow,
} from "./selection";

const MAX_UPLOAD_MEGABYTES = 200;
const MAX_DISPLAYED_NEIGHBORS = 12;
const NO_MATCHES: Matches = { rows: [], distances: [] };

const matches = signal(NO_MATCHES);
let pendingRequest: Promise<unknown> = Promise.resolve();

export const neighbors = computed(() => {
  const { rows, distances } = matches.value;
  return rows
    .map((row, index) => ({ row, distance: distances[index] }))
    .filter(({ row }) => passesFilters(row))
    .slice(0, MAX_DISPLAYED_NEIGHBORS);
});

const runSimilarityRequest = createLatestRequestRunner<Matches>((response) => {
  if (currentRow.peek() !== null || queryTitle.peek()) matches.value = response;
});

/** Load the neighbors whenever the current item, the filters or the view change. */
export function initializeNeighbors() {
  const embeddedProject = getEmbeddedProject();
  effect(() => {
    const row = currentRow.value;
    if (queryTitle.value || !view.value) return;
    matches.value = NO_MATCHES;
    if (row === null) return;
    if (embeddedProject) {
      matches.value = getEmbeddedNeighbors(embeddedProject, row);
      return;
    }
    const mask = encodedFilterMask.value;
    pendingRequest = reportErrors(() =>
      runSimilarityRequest((viewId) => api.findSimilar(viewId, [row], mask)),
    );
  });
}

/** Make the least recently previewed neighbor current. Ties go to the nearest. */
export async function stepToNextNeighbor() {
  await pendingRequest;
  const history = previewHistory.value;
  const [nextRow] = neighbors.value
    .map(({ row }) => row)
    .sort((a, b) => history.lastIndexOf(a) - history.lastIndexOf(b));
  const firstFilteredRow = Math.max(0, filterMask.value?.indexOf(1) ?? 0);
  setCurrentRow(nextRow ?? history.at(-1) ?? firstFilteredRow);
}

/** Move the hover by `step` through the list of neighbors, without changing that list. */
export function stepThroughNeighbors(step: 1 | -1) {
  const rows = neighbors.value.map(({ row }) => row);
  const index = rows.indexOf(hoveredRow.value ?? -1);
  const nextIndex = index < 0 ? Math.min(0, step) : (index + step) % rows.length;
  setHoveredRow(rows.at(nextIndex) ?? null);
}

export async function findSimilarToFile(file: File) {
  if (file.size > MAX_UPLOAD_MEGABYTES * 1e6) {
    showError(`That file is over the limit of ${MAX_UPLOAD_MEGABYTES} MB.`);
    return;
  }
  await runQuery(`Similar to ${file.name}`, (viewId) => api.findSimilarToFile(viewId, file));
}

export function findSimilarToRows(rows: number[]) {
  return runQuery("Similar to the selection", (viewId) =>
    api.findSimilar(viewId, rows, encodedFilterMask.value),
  );
}

async function runQuery(title: string, sendRequest: (viewId: number) => Promise<Matches>) {
  queryTitle.value = title;
  activePanel.value = "Item";
  matches.value = NO_MATCHES;
  try {
    await runSimilarityRequest(sendRequest);
  } catch (error) {
    showError((error as Error).message);
    queryTitle.value = null;
  }
}
