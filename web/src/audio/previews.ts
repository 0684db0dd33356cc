/** Plays previews on hover: excerpts of a few seconds that the server has normalized and faded. */
import { signal } from "@preact/signals";
import { showError } from "../state/notifications";
import { hasAudio, items } from "../state/project";
import { getAudioOutput } from "./output";
import { activeTrack } from "./player";
import { clearPreviewCache, loadPreview } from "./previewCache";

const RELEASE_TIME_CONSTANT_SECONDS = 0.008;
/** By this time the gain has decayed by 69 dB. */
const RELEASE_SECONDS = 8 * RELEASE_TIME_CONSTANT_SECONDS;

/** `startTime` is on the clock of the audio context. */
export const activePreview = signal<{ row: number; startTime: number } | null>(null);
let activeNodes: { source: AudioBufferSourceNode; envelope: GainNode } | null = null;
let latestRequestId = 0;

export function initializePreviews() {
  items.subscribe(clearPreviewCache);
  activeTrack.subscribe((track) => {
    if (track) stopPreview();
  });
}

/** Play a row's preview, unless a whole track is playing. */
export async function playPreview(row: number) {
  if (!hasAudio() || activeTrack.value) return;
  const requestId = ++latestRequestId;
  try {
    const buffer = await loadPreview(row);
    if (requestId === latestRequestId && isPlaybackAllowed()) startPreview(row, buffer);
  } catch (error) {
    if (requestId !== latestRequestId) return;
    showError(`${items.value?.getBaseName(row)} cannot be played. ${(error as Error).message}`);
  }
}

export function stopPreview() {
  const { currentTime } = getAudioOutput().context;
  latestRequestId++;
  activeNodes?.envelope.gain.setTargetAtTime(0, currentTime, RELEASE_TIME_CONSTANT_SECONDS);
  activeNodes?.source.stop(currentTime + RELEASE_SECONDS);
  clearActivePreview();
}

/** Load previews sequentially until the next hover, so that its request never waits in a queue. */
export async function prefetchPreviews(rows: number[]) {
  if (!hasAudio()) return;
  const requestId = latestRequestId;
  for (const row of rows) {
    if (requestId !== latestRequestId) return;
    // A failure is reported if the row is played.
    await Promise.allSettled([loadPreview(row)]);
  }
}

function isPlaybackAllowed(): boolean {
  return getAudioOutput().context.state === "running" || navigator.userActivation?.hasBeenActive;
}

function startPreview(row: number, buffer: AudioBuffer) {
  const { context, masterGain } = getAudioOutput();
  stopPreview();
  const source = new AudioBufferSourceNode(context, { buffer });
  const envelope = new GainNode(context);
  source.connect(envelope).connect(masterGain);
  source.onended = () => {
    envelope.disconnect();
    if (activeNodes?.source === source) clearActivePreview();
  };
  source.start();
  activeNodes = { source, envelope };
  activePreview.value = { row, startTime: context.currentTime };
}

function clearActivePreview() {
  activeNodes = null;
  activePreview.value = null;
}
