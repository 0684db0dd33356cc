import { useSignal, useSignalEffect } from "@preact/signals";
import { rgb } from "d3-color";
import { interpolateMagma } from "d3-scale-chromatic";
import { useEffect, useRef } from "preact/hooks";
import { isExportedPage } from "../../api/embedded";
import * as api from "../../api/endpoints";
import type { AudioOverview, ItemDetails } from "../../api/types";
import { getAudioOutput } from "../../audio/output";
import { activeTrack, getPlaybackSeconds, playTrack } from "../../audio/player";
import { loadPreview } from "../../audio/previewCache";
import { activePreview } from "../../audio/previews";
import { formatClockTime } from "../../format";
import { getViewId } from "../../state/project";

const PEAK_COUNT = 320;
const SPECTROGRAM_LEVEL_COUNT = 256;
const PLAYHEAD_INTERVAL_MS = 50;
/** Keeps silence visible as a line. */
const MIN_AMPLITUDE = 0.01;

/** `details` is null while it loads, and on an exported page. */
export function Waveform({ row, details }: { row: number; details: ItemDetails | null }) {
  const overview = useSignal<AudioOverview | null>(null);
  const canvasRef = useRef<HTMLCanvasElement>(null);

  useEffect(() => {
    loadOverview(row, details).then(
      (result) => (overview.value = result),
      // The waveform stays blank. Playing the item reports why its audio is unavailable.
      () => (overview.value = null),
    );
  }, [details]);
  useSignalEffect(() => {
    if (overview.value && canvasRef.current) drawSpectrogram(canvasRef.current, overview.value);
  });

  return (
    <div class="waveform">
      <svg
        viewBox={`0 -1.05 ${PEAK_COUNT - 1} 2.1`}
        preserveAspectRatio="none"
        role="img"
        aria-label="Waveform"
      >
        <polygon points={formatEnvelopePoints([...(overview.value?.peaks ?? [])])} />
      </svg>
      {!isExportedPage() && <canvas ref={canvasRef} role="img" aria-label="Spectrogram" />}
      {details && <SeekBar row={row} details={details} />}
    </div>
  );
}

function SeekBar({ row, details }: { row: number; details: ItemDetails }) {
  const playheadSeconds = useSignal<number | null>(null);
  useSignalEffect(() => {
    const updatePlayhead = () => {
      playheadSeconds.value = getPlayheadSeconds(row, details.start);
    };
    updatePlayhead();
    if (playheadSeconds.peek() === null) return;
    const timer = setInterval(updatePlayhead, PLAYHEAD_INTERVAL_MS);
    return () => clearInterval(timer);
  });
  const seconds = playheadSeconds.value;
  return (
    <>
      {seconds !== null && (
        <div
          class="playhead"
          style={{ left: `${Math.min(100, (100 * seconds) / details.seconds)}%` }}
        />
      )}
      <input
        type="range"
        aria-label="Position"
        aria-valuetext={formatClockTime(seconds ?? 0)}
        max={details.seconds}
        step="any"
        defaultValue={0}
        onClick={(event) => event.currentTarget.blur()}
        onChange={(event) => playTrack(row, { startSeconds: event.currentTarget.valueAsNumber })}
      />
    </>
  );
}

/** Return the playback position within a row's item, or null if it is not playing. */
function getPlayheadSeconds(row: number, previewStartSeconds: number): number | null {
  const track = activeTrack.value;
  const preview = activePreview.value;
  if (track?.row === row) return getPlaybackSeconds(track);
  if (preview?.row !== row) return null;
  return previewStartSeconds + getAudioOutput().context.currentTime - preview.startTime;
}

async function loadOverview(
  row: number,
  details: ItemDetails | null,
): Promise<AudioOverview | null> {
  if (details) return api.fetchAudioOverview(getViewId(), row, details.seconds);
  if (!isExportedPage()) return null;
  // An exported page has only the preview, and no spectrogram.
  const preview = await loadPreview(row);
  return {
    peaks: computePeaks(preview.getChannelData(0)),
    levels: new Uint8Array(),
    band_count: 0,
  };
}

/** Return the peak amplitude in each of `PEAK_COUNT` intervals, scaled to a maximum of 1. */
function computePeaks(samples: Float32Array): Float32Array {
  const peaks = new Float32Array(PEAK_COUNT);
  samples.forEach((sample, sampleIndex) => {
    const peakIndex = Math.floor((sampleIndex * PEAK_COUNT) / samples.length);
    peaks[peakIndex] = Math.max(peaks[peakIndex], Math.abs(sample));
  });
  const maxPeak = Math.max(...peaks) || 1;
  return peaks.map((peak) => peak / maxPeak);
}

function formatEnvelopePoints(peaks: number[]): string {
  const upperEdge = peaks.map((peak, x) => `${x},${-peak - MIN_AMPLITUDE}`);
  const lowerEdge = peaks.map((peak, x) => `${x},${peak + MIN_AMPLITUDE}`);
  return [...upperEdge, ...lowerEdge.reverse()].join(" ");
}

function drawSpectrogram(
  canvas: HTMLCanvasElement,
  { levels, band_count: bandCount }: AudioOverview,
) {
  if (!bandCount) return;
  const colormap = Array.from({ length: SPECTROGRAM_LEVEL_COUNT }, (_, level) => {
    const { r, g, b } = rgb(interpolateMagma(level / (SPECTROGRAM_LEVEL_COUNT - 1)));
    return [r, g, b, 255];
  });
  const image = new ImageData(levels.length / bandCount, bandCount);
  levels.forEach((level, pixelIndex) => {
    image.data.set(colormap[level], 4 * pixelIndex);
  });
  canvas.width = image.width;
  canvas.height = image.height;
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}
