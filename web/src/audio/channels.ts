/**
 * A pool of media elements for whole tracks. They are reused because Safari allows autoplay, which
 * the next track of a playlist needs, only on an element that was loaded during a user gesture.
 */
import { getAudioOutput } from "./output";

export interface Channel {
  element: HTMLAudioElement;
  normalizer: GainNode;
  fader: GainNode;
}

/** One channel plays, one fades out, and one loads. */
const POOL_SIZE = 3;
const MIN_FADE_SECONDS = 0.015;
const FADE_CURVE_LENGTH = 32;
const RELEASE_DELAY_MS = 100;

const idleChannels: Channel[] = [];

export function initializeChannels() {
  idleChannels.push(...Array.from({ length: POOL_SIZE }, createChannel));
  const unlockAutoplay = () => {
    for (const { element } of idleChannels) element.load();
  };
  for (const eventType of ["pointerup", "keydown"]) {
    addEventListener(eventType, unlockAutoplay, { capture: true, once: true });
  }
}

export function acquireChannel(): Channel {
  return idleChannels.pop() ?? createChannel();
}

/** Fade a channel out, then return it to the pool. */
export function releaseChannel(channel: Channel, fadeSeconds = 0) {
  const { element, fader } = channel;
  element.ontimeupdate = null;
  element.onended = null;
  element.onerror = null;
  applyFade(fader, createFadeInCurve(fader.gain.value).reverse(), fadeSeconds);
  const returnToPool = () => {
    element.pause();
    element.removeAttribute("src");
    element.load();
    idleChannels.push(channel);
  };
  setTimeout(returnToPool, 1000 * fadeSeconds + RELEASE_DELAY_MS);
}

export function fadeInChannel({ fader }: Channel, fadeSeconds: number) {
  applyFade(fader, createFadeInCurve(1), fadeSeconds);
}

function createChannel(): Channel {
  const { context, limiter } = getAudioOutput();
  const element = new Audio();
  const normalizer = new GainNode(context);
  const fader = new GainNode(context, { gain: 0 });
  context.createMediaElementSource(element).connect(normalizer).connect(fader).connect(limiter);
  return { element, normalizer, fader };
}

/** Create an equal-power curve from 0 to `peakGain`. */
function createFadeInCurve(peakGain: number): Float32Array {
  return Float32Array.from(
    { length: FADE_CURVE_LENGTH },
    (_, index) => peakGain * Math.sin((index / (FADE_CURVE_LENGTH - 1)) * (Math.PI / 2)),
  );
}

function applyFade({ gain, context }: GainNode, curve: Float32Array, fadeSeconds: number) {
  gain.cancelScheduledValues(0);
  gain.setValueCurveAtTime(curve, context.currentTime, Math.max(fadeSeconds, MIN_FADE_SECONDS));
}
