import { effect, signal } from "@preact/signals";
import { createPersistedSignal } from "../state/persistence";

const VOLUME_TIME_CONSTANT_SECONDS = 0.01;

interface AudioOutput {
  context: AudioContext;
  masterGain: GainNode;
  /** Whole tracks pass through this, because normalizing a quiet one may make it clip. */
  limiter: DynamicsCompressorNode;
}

export const volume = createPersistedSignal("volume", 0.8);
export const isMuted = createPersistedSignal("muted", false);
/** Browsers suspend audio until the first user gesture. */
export const isAudioSuspended = signal(true);
let audioOutput: AudioOutput;

export function getAudioOutput(): AudioOutput {
  return audioOutput;
}

export function toggleMute() {
  isMuted.value = !isMuted.value;
}

export function initializeAudioOutput() {
  const context = new AudioContext({ latencyHint: "interactive" });
  const masterGain = new GainNode(context, { gain: 0 });
  const limiter = new DynamicsCompressorNode(context, {
    threshold: -2,
    knee: 0,
    ratio: 20,
    attack: 0.002,
  });
  limiter.connect(masterGain).connect(context.destination);
  audioOutput = { context, masterGain, limiter };

  effect(() => {
    const gain = isMuted.value ? 0 : volume.value ** 2;
    masterGain.gain.setTargetAtTime(gain, context.currentTime, VOLUME_TIME_CONSTANT_SECONDS);
  });

  const updateSuspended = () => {
    isAudioSuspended.value = context.state !== "running";
  };
  updateSuspended();
  context.onstatechange = updateSuspended;
  const resumeIfSuspended = () => {
    if (isAudioSuspended.value) void context.resume();
  };
  for (const eventType of ["pointerdown", "pointerup", "keydown"]) {
    addEventListener(eventType, resumeIfSuspended, { capture: true });
  }
}
