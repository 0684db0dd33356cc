import { useSignal } from "@preact/signals";
import * as api from "../../api/endpoints";
import type { MapScores } from "../../api/types";
import { formatPercent } from "../../format";
import { requestedColorColumn } from "../../state/colors";
import { reportErrors } from "../../state/notifications";
import { getViewId, itemTrustworthiness, view } from "../../state/project";
import { DescriptionList } from "../common/DescriptionList";

/** Scores the map on request, and colors the points by their trustworthiness. */
export function MapQuality() {
  const scores = useSignal<MapScores | null>(null);
  const isLoading = useSignal(false);
  const loadScores = async () => {
    const requestedView = view.value;
    isLoading.value = true;
    scores.value = (await reportErrors(() => api.fetchMapScores(getViewId()))) ?? null;
    isLoading.value = false;
    if (requestedView !== view.value || !scores.value?.each) return;
    itemTrustworthiness.value = scores.value.each;
    requestedColorColumn.value = "trustworthiness";
  };
  if (scores.value) return <ScoreSummary scores={scores.value} />;
  return (
    <button type="button" disabled={isLoading.value} onClick={loadScores}>
      {isLoading.value ? "Scoring…" : "Show where the map is wrong"}
    </button>
  );
}

function ScoreSummary({ scores }: { scores: MapScores }) {
  const entries: [string, string][] = [
    ["trustworthiness", scores.trustworthiness.toFixed(3)],
    ["continuity", scores.continuity.toFixed(3)],
  ];
  if (scores.error !== null) entries.push(["5-NN error", formatPercent(scores.error)]);
  return (
    <>
      <DescriptionList entries={entries} />
      <p class="hint">
        At {scores.k} neighbours{scores.sampled && ", on a sample"}. A point with low
        trustworthiness is drawn next to dissimilar items.
      </p>
    </>
  );
}
