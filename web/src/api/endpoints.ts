/** One function per operation of the server. `view` is the id that `fetchView` returned. */
import { fetchData, getUrl, sendRequest } from "./http";
import type {
  BuildRequest,
  EvaluateRequest,
  ExportRequest,
  LayersRequest,
  ListChange,
  PlaylistRequest,
} from "./types";

// The project and its maps

export function fetchServerConfig() {
  return fetchData("get", "/api/config", {});
}

export function fetchProjectState() {
  return fetchData("get", "/api/state", {});
}

export function fetchSkippedFiles() {
  return fetchData("get", "/api/skipped", {});
}

/** Open a map, or the draft for "". The items are omitted if their key is `loadedItemsKey`. */
export function fetchView(map: string, loadedItemsKey: string) {
  return fetchData("get", "/api/view", { query: { map, items_key: loadedItemsKey } });
}

export function fetchMapScores(view: number) {
  return fetchData("get", "/api/views/{view}/scores", { path: { view } });
}

export function remapRows(view: number, rows: number[]) {
  return fetchData("post", "/api/views/{view}/remap", { path: { view }, body: { rows } });
}

export function saveSelection(view: number, rows: number[]) {
  return fetchData("post", "/api/views/{view}/selection", { path: { view }, body: { rows } });
}

// Jobs

export function startBuild(body: BuildRequest = {}) {
  return fetchData("post", "/api/build", { body });
}

export function startLayers(view: number, body: LayersRequest) {
  return fetchData("post", "/api/views/{view}/layers", { path: { view }, body });
}

export function startEvaluation(view: number, body: EvaluateRequest) {
  return fetchData("post", "/api/views/{view}/evaluate", { path: { view }, body });
}

export function fetchJobPositions() {
  return fetchData("get", "/api/job/positions", {});
}

export function cancelJob() {
  return fetchData("post", "/api/job/cancel", {});
}

export function getReportUrl() {
  return getUrl("/report.html", {});
}

// Search. `allowed` is an encoded filter mask, or null to allow every row.

export function findSimilar(view: number, rows: number[], allowed: string | null) {
  const body = { rows, allowed };
  return fetchData("post", "/api/views/{view}/similar", { path: { view }, body });
}

export function findSimilarToFile(view: number, file: File) {
  const options = { path: { view }, query: { name: file.name }, body: file };
  return fetchData("post", "/api/views/{view}/similar-to-file", options);
}

export function findDuplicates(view: number, allowed: string | null) {
  return fetchData("post", "/api/views/{view}/duplicates", { path: { view }, body: { allowed } });
}

export function planPlaylist(view: number, body: PlaylistRequest) {
  return fetchData("post", "/api/views/{view}/playlist", { path: { view }, body });
}

// Labels

export async function fetchLabelColumns(view: number) {
  const { columns } = await fetchData("get", "/api/views/{view}/labels", { path: { view } });
  return columns;
}

export function setLabels(view: number, rows: number[], label: string) {
  return fetchData("post", "/api/views/{view}/labels", { path: { view }, body: { rows, label } });
}

export function importLabels(view: number, file: File) {
  const options = { path: { view }, query: { name: file.name }, body: file };
  return fetchData("post", "/api/views/{view}/import-labels", options);
}

export function undoLabels() {
  return fetchData("post", "/api/undo", {});
}

export function propagateLabels(view: number) {
  return fetchData("post", "/api/views/{view}/propagate", { path: { view } });
}

// Saved lists and exports

export function fetchSavedLists(view: number) {
  return fetchData("get", "/api/views/{view}/lists", { path: { view } });
}

export function updateSavedList(view: number, body: ListChange) {
  return fetchData("post", "/api/views/{view}/lists", { path: { view }, body });
}

/** `pageColumns` names the columns in an exported page, and is null for other formats. */
export async function fetchExport(view: number, body: ExportRequest) {
  const response = await sendRequest("post", "/api/views/{view}/export", { path: { view }, body });
  const header = response.headers.get("X-Page-Columns");
  const pageColumns: string[] | null = header ? JSON.parse(header) : null;
  return { file: await response.blob(), pageColumns };
}

export function copyFiles(view: number, rows: number[], directory: string, ordered: boolean) {
  const body = { rows, directory, ordered };
  return fetchData("post", "/api/views/{view}/copy", { path: { view }, body });
}

// One item

export function fetchItemDetails(view: number, row: number) {
  return fetchData("get", "/api/views/{view}/items/{row}/details", { path: { view, row } });
}

export function fetchAudioOverview(view: number, row: number, seconds: number) {
  const options = { path: { view, row }, query: { seconds } };
  return fetchData("get", "/api/views/{view}/items/{row}/overview", options);
}

export async function fetchPreview(view: number, row: number) {
  const options = { path: { view, row } };
  const response = await sendRequest("get", "/api/views/{view}/items/{row}/preview", options);
  return response.arrayBuffer();
}

export function revealFile(view: number, row: number) {
  return fetchData("post", "/api/views/{view}/items/{row}/reveal", { path: { view, row } });
}

/** Return the URL of the original file, or of `part` as WAV. */
export function getAudioUrl(view: number, row: number, part?: number) {
  return getUrl("/api/views/{view}/items/{row}/audio", { path: { view, row }, query: { part } });
}

export function getFileUrl(view: number, row: number) {
  return getUrl("/api/views/{view}/items/{row}/file", { path: { view, row } });
}

export function getThumbnailUrl(view: number, row: number) {
  return getUrl("/api/views/{view}/items/{row}/thumbnail", { path: { view, row } });
}
