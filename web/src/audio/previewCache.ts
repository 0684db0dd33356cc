/** A least-recently-used cache of decoded previews, by row. */
import { getEmbeddedFile, getEmbeddedProject } from "../api/embedded";
import * as api from "../api/endpoints";
import { getViewId } from "../state/project";
import { getAudioOutput } from "./output";

const MAX_CACHED_SAMPLES = 30e6;

/** In order of last use. */
const buffersByRow = new Map<number, Promise<AudioBuffer>>();
const sampleCountsByRow = new Map<number, number>();

export function loadPreview(row: number): Promise<AudioBuffer> {
  const buffer = buffersByRow.get(row) ?? decodePreview(row);
  buffersByRow.delete(row);
  buffersByRow.set(row, buffer);
  buffer.catch(() => buffersByRow.delete(row));
  return buffer;
}

export function clearPreviewCache() {
  buffersByRow.clear();
  sampleCountsByRow.clear();
}

async function decodePreview(row: number): Promise<AudioBuffer> {
  const embeddedPreviews = getEmbeddedProject()?.previews;
  const bytes = embeddedPreviews
    ? getEmbeddedFile(embeddedPreviews, row).buffer
    : await api.fetchPreview(getViewId(), row);
  if (!bytes.byteLength) throw new Error("This page holds no audio for it.");
  const buffer = await getAudioOutput().context.decodeAudioData(bytes);
  sampleCountsByRow.set(row, buffer.length * buffer.numberOfChannels);
  evictOldestPreviews();
  return buffer;
}

function evictOldestPreviews() {
  let cachedSampleCount = [...sampleCountsByRow.values()].reduce((sum, count) => sum + count, 0);
  for (const row of buffersByRow.keys()) {
    if (cachedSampleCount <= MAX_CACHED_SAMPLES) break;
    cachedSampleCount -= sampleCountsByRow.get(row) ?? 0;
    buffersByRow.delete(row);
    sampleCountsByRow.delete(row);
  }
}
