import { computed, signal } from "@preact/signals";
import * as api from "../api/endpoints";
import type { CategoricalColumn, Propagation } from "../api/types";
import { formatCount } from "../format";
import { reportErrors, showNotification } from "./notifications";
import {
  createLatestRequestRunner,
  getViewId,
  items,
  labelColumns,
  refreshLabelColumns,
} from "./project";
import { clearSelection, currentRow, selectedRows, setCurrentRow, targetRows } from "./selection";

const MAX_LISTED_UNMATCHED_NAMES = 5;

export const propagation = signal<Propagation | null>(null);
export const isPredicting = signal(false);
export const labelColumn = computed(
  () => labelColumns.value.label as CategoricalColumn | undefined,
);

let classOrder: string[] = [];
let arePredictionsStale = false;
let pendingWrite: Promise<unknown> = Promise.resolve();

/** The labels in use. New ones are appended, so that each keeps its number key. */
export const classNames = computed(() => {
  const names = labelColumn.value?.names ?? [];
  const retainedNames = classOrder.filter((name) => names.includes(name));
  classOrder = [...new Set([...retainedNames, ...names])];
  return classOrder;
});

const runPropagationRequest = createLatestRequestRunner<Propagation>((response) => {
  propagation.value = response;
});

export function initializeLabels() {
  items.subscribe(() => {
    propagation.value = null;
  });
}

/** Propagate the labels. Calls made during one propagation are coalesced into the next. */
export async function updatePredictions() {
  arePredictionsStale = true;
  if (isPredicting.value) return;
  isPredicting.value = true;
  while (arePredictionsStale && classNames.value.length) {
    arePredictionsStale = false;
    await reportErrors(async () => {
      await runPropagationRequest(api.propagateLabels);
      await refreshLabelColumns();
    });
  }
  isPredicting.value = false;
}

/** Label the selection or the current item. An empty `label` clears their labels. */
export async function applyLabel(label: string) {
  const rows = targetRows.value;
  if (!rows.length) return showNotification("Choose an item, or lasso some, to label.");
  const isSuggestedItem =
    !selectedRows.value.length && propagation.value?.label_next.includes(currentRow.value ?? -1);
  const viewId = getViewId();
  const result = await writeLabels(() => api.setLabels(viewId, rows, label));
  if (!result) return;
  showNotification(
    label
      ? `Labelled ${formatCount(rows.length, "item")} “${label}”.`
      : `Cleared ${formatCount(rows.length, "label")}.`,
  );
  if (isSuggestedItem && rows === targetRows.value) stepToNextSuggestion();
}

export async function undoLabels() {
  const result = await writeLabels(api.undoLabels);
  if (!result) return;
  const labelCount = result.response.label_count;
  showNotification(
    labelCount ? `Took back ${formatCount(labelCount, "label")}.` : "There is nothing to undo.",
  );
}

export async function importLabels(file: File) {
  const viewId = getViewId();
  const result = await writeLabels(() => api.importLabels(viewId, file));
  if (!result) return;
  const { labeled_count: labeledCount, unmatched_names: unmatchedNames } = result.response;
  const sentences = [`Labelled ${formatCount(labeledCount, "item")}.`];
  if (unmatchedNames.length) {
    const examples = unmatchedNames.slice(0, MAX_LISTED_UNMATCHED_NAMES).join(", ");
    sentences.push(`${formatCount(unmatchedNames.length, "row")} matched no item: ${examples}.`);
  }
  showNotification(sentences.join(" "));
}

/** Make the next unlabeled item that the propagation suggests current. */
export function stepToNextSuggestion() {
  const codes = labelColumn.value?.codes;
  if (!codes || !propagation.value) return;
  const queue = propagation.value.label_next.filter((row) => codes[row] < 0);
  if (!queue.length) return;
  const nextIndex = (queue.indexOf(currentRow.value ?? -1) + 1) % queue.length;
  clearSelection();
  setCurrentRow(queue[nextIndex]);
}

/**
 * Send a request that changes labels, then read them back, so that an unsaved label is never
 * displayed. Return undefined if the request failed.
 */
async function writeLabels<T>(sendRequest: () => Promise<T>): Promise<{ response: T } | undefined> {
  // Writes are serialized, or an undo could reach the server before the label that it reverts.
  const write = pendingWrite.then(() =>
    reportErrors(async () => ({ response: await sendRequest() }), "Not saved."),
  );
  pendingWrite = write;
  const result = await write;
  if (!result) return;
  await reportErrors(refreshLabelColumns);
  if (classNames.value.length > 1 || labelColumns.value.predicted) void updatePredictions();
  return result;
}
