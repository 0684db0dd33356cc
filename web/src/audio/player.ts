/** Streams whole tracks, with seeking and crossfades. */
import { signal } from "@preact/signals";
import * as api from "../api/endpoints";
import type { ItemDetails } from "../api/types";
import { reportErrors } from "../state/notifications";
import { getViewId, items } from "../state/project";
import { acquireChannel, type Channel, fadeInChannel, releaseChannel } from "./channels";

interface Track {
  channel: Channel;
  row: number;
  itemName: string;
  /** A long item is streamed in parts. This is the start of the loaded part within the item. */
  offsetSeconds: number;
}

interface Transition {
  /** The maximum time before the end at which `startNext` is called. */
  leadSeconds: number;
  startNext: (remainingSeconds: number, endingRow: number) => void;
}

interface PlaybackOptions {
  startSeconds?: number;
  fadeSeconds?: number;
  /** Request a WAV. A browser may reject a damaged MP3 or FLAC that the server can decode. */
  transcode?: boolean;
  transition?: Transition;
}

/** Keeps a seek to the very end inside the last part. */
const END_MARGIN_SECONDS = 1e-3;
const MAX_CROSSFADE_FRACTION = 1 / 3;

export const activeTrack = signal<Track | null>(null);
let latestRequestId = 0;

/** Keep the active track playing through a rebuild, which may change its row. */
export function initializePlayer() {
  items.subscribe((itemTable) => {
    const track = activeTrack.value;
    if (!itemTable || !track) return;
    const [row] = itemTable.findRows([track.itemName]);
    if (row === undefined) stopTrack();
    else track.row = row;
  });
}

export function getPlaybackSeconds(track: Track): number {
  return track.offsetSeconds + track.channel.element.currentTime;
}

export function stopTrack() {
  latestRequestId++;
  replaceActiveTrack(null);
}

export function playTrack(row: number, options: PlaybackOptions = {}) {
  const { startSeconds = 0, fadeSeconds = 0 } = options;
  const requestId = ++latestRequestId;
  const itemName = items.value?.getName(row) ?? "";
  return reportErrors(async () => {
    const details = await api.fetchItemDetails(getViewId(), row);
    const { seconds, part_seconds: partSeconds } = details;
    const part = Math.floor(Math.min(startSeconds, seconds - END_MARGIN_SECONDS) / partSeconds);
    const channel = acquireChannel();
    const track = { channel, row, itemName, offsetSeconds: part * partSeconds };
    channel.normalizer.gain.value = details.gain;

    const startStream = (transcodedPart?: number) => {
      channel.element.src = api.getAudioUrl(getViewId(), row, transcodedPart);
      channel.element.currentTime = startSeconds - track.offsetSeconds;
      return channel.element.play();
    };
    try {
      if (options.transcode || seconds > partSeconds) await startStream(part);
      else await startStream().catch(() => startStream(part));
    } catch (error) {
      releaseChannel(channel);
      throw error;
    }
    if (requestId !== latestRequestId) return releaseChannel(channel);
    fadeInChannel(channel, fadeSeconds);
    replaceActiveTrack(track, fadeSeconds);
    attachPlaybackHandlers(track, details, options);
  }, "That cannot be played.");
}

function replaceActiveTrack(track: Track | null, fadeSeconds = 0) {
  if (activeTrack.value) releaseChannel(activeTrack.value.channel, fadeSeconds);
  activeTrack.value = track;
}

function attachPlaybackHandlers(
  track: Track,
  { seconds, part_seconds: partSeconds }: ItemDetails,
  { transition, transcode }: PlaybackOptions,
) {
  const { element } = track.channel;
  const getRemainingSeconds = () => Math.max(0, seconds - getPlaybackSeconds(track));
  let hasTransitionStarted = false;

  const startTransition = () => {
    if (!transition || hasTransitionStarted) return;
    hasTransitionStarted = true;
    transition.startNext(getRemainingSeconds(), track.row);
  };
  const finishTrack = () => {
    replaceActiveTrack(null);
    startTransition();
  };

  element.ontimeupdate = () => {
    if (!transition) return;
    const leadSeconds = Math.min(transition.leadSeconds, seconds * MAX_CROSSFADE_FRACTION);
    if (getRemainingSeconds() < leadSeconds) startTransition();
  };
  element.onended = () => {
    const nextPartStart = track.offsetSeconds + partSeconds;
    if (nextPartStart >= seconds) return finishTrack();
    void playTrack(track.row, { startSeconds: nextPartStart, transition });
  };
  // After a decoding error in the middle of a file, `ended` never fires.
  element.onerror = () => {
    if (transcode || hasTransitionStarted) return finishTrack();
    const startSeconds = getPlaybackSeconds(track);
    void playTrack(track.row, { startSeconds, transition, transcode: true });
  };
}
