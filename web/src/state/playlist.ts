/** The playlist being edited: its waypoints, the tracks between them, and its playback. */
import { effect, signal } from "@preact/signals";
import * as api from "../api/endpoints";
import { activeTrack, playTrack, stopTrack } from "../audio/player";
import { encodedFilterMask } from "./filters";
import { reportErrors } from "./notifications";
import { createPersistedSignal } from "./persistence";
import { getViewId } from "./project";
import { createTrackedRows } from "./trackedRows";

const CROSSFADE_SECONDS = 4;

/** One waypoint is the start of a walk. Two or more define a path. */
export const waypointRows = createTrackedRows("stops");
export const playlistRows = createTrackedRows("route");
const vetoedRows = createTrackedRows("vetoed");
/** The requested number of tracks, or 0 for any number. */
export const playlistLength = createPersistedSignal("length", 12);
export const walkStray = createPersistedSignal("stray", 0.8);
export const playingPlaylistRow = signal<number | null>(null);
let walkSeed = 0;
let latestRequestId = 0;

export function initializePlaylist() {
  effect(() => {
    if (!activeTrack.value) playingPlaylistRow.value = null;
  });
}

/** Request the tracks for the current waypoints and settings. */
export async function planPlaylist() {
  const rows = waypointRows.value;
  const requestId = ++latestRequestId;
  if (!rows.length) {
    playlistRows.value = [];
    return;
  }
  const plannedRows = await reportErrors(() =>
    api.planPlaylist(getViewId(), {
      rows,
      walk: rows.length === 1,
      vetoed: vetoedRows.value,
      allowed: encodedFilterMask.value,
      seed: walkSeed,
      length: playlistLength.value || null,
      stray: walkStray.value,
    }),
  );
  const isCurrent = rows === waypointRows.value && requestId === latestRequestId;
  if (plannedRows && isCurrent) playlistRows.value = plannedRows;
}

export function planWithNewSeed() {
  walkSeed++;
  return planPlaylist();
}

export function setWaypoints(rows: number[]) {
  waypointRows.value = [...new Set(rows)];
  playlistRows.value = [];
  if (!rows.length) vetoedRows.value = [];
  return planPlaylist();
}

export function openSavedPlaylist(rows: number[]) {
  waypointRows.value = [];
  playlistRows.value = rows;
}

/** Exclude a track and plan again. If it is playing, its replacement starts. */
export async function vetoTrack(row: number) {
  const index = playlistRows.value.indexOf(row);
  vetoedRows.value = [...vetoedRows.value, row];
  waypointRows.value = waypointRows.value.filter((other) => other !== row);
  if (waypointRows.value.length) await planPlaylist();
  else playlistRows.value = playlistRows.value.filter((other) => other !== row);
  if (playingPlaylistRow.value === row) await playPlaylistFrom(index);
}

export async function playPlaylistFrom(index: number, fadeSeconds = 0) {
  const row = playlistRows.value[index];
  if (row === undefined) return stopTrack();
  // The playlist may change during playback, so the next track is looked up when it is due.
  const startNext = (remainingSeconds: number, endingRow: number) => {
    const rows = playlistRows.value;
    const endingIndex = rows.includes(endingRow) ? rows.indexOf(endingRow) : index;
    if (endingIndex + 1 < rows.length) void playPlaylistFrom(endingIndex + 1, remainingSeconds);
  };
  await playTrack(row, { fadeSeconds, transition: { leadSeconds: CROSSFADE_SECONDS, startNext } });
  if (activeTrack.value?.row === row) playingPlaylistRow.value = row;
}
