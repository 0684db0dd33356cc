/** Polls the project's state, which a job or another process may change. */
import * as api from "../api/endpoints";
import { isServerUnreachable } from "../api/http";
import type { Job, ProjectState } from "../api/types";
import { reportErrors, showError, showNotification } from "./notifications";
import {
  intermediatePositions,
  isJobRunning,
  items,
  projectState,
  refreshLabelColumns,
  refreshSavedLists,
  requestedMapName,
  serverConfig,
  setView,
  view,
} from "./project";

const JOB_POLL_INTERVAL_MS = 200;
const IDLE_POLL_INTERVAL_MS = 1500;

/** The name and version of the map that was last loaded. */
let loadedMapKey = "";
let reportedJob = { id: 0, messageCount: 0, isFinished: false };
let isPollRequested = false;
let interruptDelay = () => {};
/** A map that the user selects while a job runs is not replaced by the job's result. */
let wasMapSelectedDuringJob = false;

export function selectMap(mapName: string) {
  requestedMapName.value = mapName;
  wasMapSelectedDuringJob = true;
  requestPoll();
}

/** Send a request that starts or cancels a job, and poll immediately. */
export async function sendJobRequest(sendRequest: () => Promise<unknown>) {
  wasMapSelectedDuringJob = false;
  await reportErrors(sendRequest);
  requestPoll();
}

export async function pollProjectState(): Promise<never> {
  while (true) {
    isPollRequested = false;
    try {
      await refreshProjectState();
    } catch (error) {
      // An unreachable server has a banner of its own.
      if (!isServerUnreachable.value) showError((error as Error).message);
    }
    if (!isPollRequested) await waitForNextPoll();
  }
}

function requestPoll() {
  isPollRequested = true;
  interruptDelay();
}

function waitForNextPoll(): Promise<void> {
  const delayMs = isJobRunning.value ? JOB_POLL_INTERVAL_MS : IDLE_POLL_INTERVAL_MS;
  return new Promise((resolve) => {
    interruptDelay = resolve;
    setTimeout(resolve, delayMs);
  });
}

async function refreshProjectState() {
  const previousState = projectState.value;
  const state = await api.fetchProjectState();
  if (state.job) reportJob(state.job, previousState === null);
  if (JSON.stringify(state) !== JSON.stringify(previousState)) projectState.value = state;

  const mapName = resolveMapName(state);
  if (state.version && loadedMapKey !== getMapKey(mapName, state)) {
    await switchToMap(mapName, state);
  } else if (view.value && previousState) {
    if (state.label_revision !== previousState.label_revision) await refreshLabelColumns();
    if (state.list_revision !== previousState.list_revision) await refreshSavedLists();
  }
  await refreshIntermediatePositions(state.job);
  // This comes last, because the map can be drawn without it.
  serverConfig.value ??= await api.fetchServerConfig();
}

/** Return the requested map if it exists, else the project's current map, or "" for the draft. */
function resolveMapName(state: ProjectState): string {
  if (!state.map) return "";
  const requestedName = requestedMapName.value;
  return requestedName && state.maps.includes(requestedName) ? requestedName : state.map;
}

function getMapKey(mapName: string, state: ProjectState): string {
  return `${mapName} ${state.version}`;
}

async function switchToMap(mapName: string, state: ProjectState) {
  try {
    const viewData = await api.fetchView(mapName, items.value?.data.key ?? "");
    setView(viewData, await api.fetchLabelColumns(viewData.id));
    await refreshSavedLists();
  } catch (error) {
    // The request persists across reloads, so a map that fails to load must not stay requested.
    if (!isServerUnreachable.value && mapName !== state.map) selectMap(state.map ?? "");
    throw error;
  } finally {
    if (!isServerUnreachable.value) loadedMapKey = getMapKey(mapName, state);
  }
}

async function refreshIntermediatePositions(job: Job | null) {
  const xy = job?.has_positions ? (await api.fetchJobPositions()).xy : null;
  const matchesView = xy?.length === view.value?.xy.length;
  if (matchesView || !job?.running) intermediatePositions.value = xy;
}

/** Show each message of a job once, and its result or error when it ends. */
function reportJob(job: Job, isFirstPoll: boolean) {
  if (job.id !== reportedJob.id) {
    const endedBeforePageLoad = isFirstPoll && !job.running;
    reportedJob = {
      id: job.id,
      messageCount: endedBeforePageLoad ? job.messages.length : 0,
      isFinished: endedBeforePageLoad,
    };
  }
  for (const { text } of job.messages.slice(reportedJob.messageCount)) showNotification(text);
  reportedJob.messageCount = job.messages.length;
  if (job.running || reportedJob.isFinished) return;
  reportedJob.isFinished = true;
  if (job.error) showError(job.error.message);
  if (job.result && !wasMapSelectedDuringJob) requestedMapName.value = job.result;
}
