import { signal } from "@preact/signals";
import { encodeBase64 } from "../api/binary";
import { getEmbeddedFile, getEmbeddedProject } from "../api/embedded";
import * as api from "../api/endpoints";
import { getViewId, items } from "../state/project";

const MAX_CACHED_IMAGES = 3000;

const imagesByRow = new Map<number, HTMLImageElement>();
const loadedImageCount = signal(0);

export function initializeThumbnails() {
  items.subscribe(() => imagesByRow.clear());
}

export function hasThumbnails(): boolean {
  const embeddedProject = getEmbeddedProject();
  if (embeddedProject) return embeddedProject.thumbnails !== null;
  return items.value?.data.pictures === true;
}

export function getThumbnailUrl(row: number): string {
  const embeddedThumbnails = getEmbeddedProject()?.thumbnails;
  if (!embeddedThumbnails) return api.getThumbnailUrl(getViewId(), row);
  return `data:image/png;base64,${encodeBase64(getEmbeddedFile(embeddedThumbnails, row))}`;
}

/** Return a row's image, or null while it loads. A calling effect reruns when an image loads. */
export function getLoadedThumbnail(row: number): HTMLImageElement | null {
  void loadedImageCount.value;
  let image = imagesByRow.get(row);
  if (!image) {
    if (imagesByRow.size > MAX_CACHED_IMAGES) imagesByRow.clear();
    image = new Image();
    image.onload = () => loadedImageCount.value++;
    image.src = getThumbnailUrl(row);
    imagesByRow.set(row, image);
  }
  return image.naturalWidth ? image : null;
}
