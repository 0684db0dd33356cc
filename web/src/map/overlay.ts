/** Draws the 2D layer above the points: thumbnails, neighbors, names, the playlist and the lasso. */
import { computed } from "@preact/signals";
import { getRowColor } from "../state/colors";
import { passesFilters } from "../state/filters";
import { neighbors } from "../state/neighbors";
import { activePanel } from "../state/panels";
import { createPersistedSignal } from "../state/persistence";
import { playingPlaylistRow, playlistRows } from "../state/playlist";
import { starredRows } from "../state/savedLists";
import { currentRow, hoveredRow, queryTitle } from "../state/selection";
import { camera, getScreenPosition } from "./camera";
import { lassoPath } from "./gestures";
import { backgroundColor, foregroundColor } from "./overlayColors";
import { findRowsInViewport, tracePath } from "./picking";
import { drawRegionLabels } from "./regionLabels";
import { getLoadedThumbnail, hasThumbnails } from "./thumbnails";

type Context = CanvasRenderingContext2D;

const MAX_THUMBNAILS = 500;
const MAX_STARS = 2000;
// In pixels.
const THUMBNAIL_SIZE = 24;
const THUMBNAIL_FRAME_SIZE = 28;
const TRACK_MARKER_RADIUS = 8.5;
const PLAYING_MARKER_RADIUS = 11;

export const showNeighborLines = createPersistedSignal("lines", true);

const thumbnailRows = computed(() => {
  const rows = hasThumbnails() ? findRowsInViewport() : [];
  return rows.length <= MAX_THUMBNAILS ? rows.filter(passesFilters) : [];
});

export function drawOverlay(context: Context) {
  context.lineJoin = "round";
  context.textAlign = "center";
  context.textBaseline = "middle";
  drawThumbnails(context);
  drawStars(context);
  drawNeighbors(context);
  if (!thumbnailRows.value.length) drawRegionLabels(context);
  drawHighlights(context);
  drawPlaylist(context);
  drawLasso(context);
}

function strokePath(context: Context, color: string, lineWidth: number) {
  context.strokeStyle = color;
  context.lineWidth = lineWidth;
  context.stroke();
}

function drawMarker(
  context: Context,
  row: number,
  style: { radius: number; lineWidth: number; fillColor?: string },
) {
  context.beginPath();
  context.arc(...getScreenPosition(row), style.radius, 0, 2 * Math.PI);
  context.fillStyle = style.fillColor ?? getRowColor(row);
  context.fill();
  strokePath(context, foregroundColor.value, style.lineWidth);
}

function drawThumbnails(context: Context) {
  for (const row of thumbnailRows.value) {
    const [x, y] = getScreenPosition(row);
    const getSquare = (size: number) => [x - size / 2, y - size / 2, size, size] as const;
    context.fillStyle = getRowColor(row);
    context.fillRect(...getSquare(THUMBNAIL_FRAME_SIZE));
    const image = getLoadedThumbnail(row);
    if (image) context.drawImage(image, ...getSquare(THUMBNAIL_SIZE));
  }
}

function drawStars(context: Context) {
  context.font = "12px system-ui, sans-serif";
  context.fillStyle = foregroundColor.value;
  for (const row of [...starredRows.value].slice(0, MAX_STARS)) {
    const [x, y] = getScreenPosition(row);
    context.fillText("★", x + 6, y - 7);
  }
}

/** A long line shows a neighbor in feature space that the embedding has put far away. */
function drawNeighbors(context: Context) {
  // The results of a query are always marked, and have no origin on the map.
  if (!queryTitle.value) {
    if (!showNeighborLines.value || activePanel.value === "Playlist") return;
    if (currentRow.value !== null) drawNeighborLines(context, currentRow.value);
  }
  for (const { row } of neighbors.value) {
    drawMarker(context, row, { radius: camera.value.pointRadius + 1, lineWidth: 1 });
  }
}

function drawNeighborLines(context: Context, originRow: number) {
  context.beginPath();
  for (const { row } of neighbors.value) {
    context.moveTo(...getScreenPosition(originRow));
    context.lineTo(...getScreenPosition(row));
  }
  strokePath(context, `${foregroundColor.value}70`, 1);
}

function drawHighlights(context: Context) {
  for (const row of [currentRow.value, hoveredRow.value]) {
    if (row === null) continue;
    drawMarker(context, row, { radius: camera.value.pointRadius + 3.5, lineWidth: 2 });
  }
}

function drawPlaylist(context: Context) {
  context.beginPath();
  tracePath(context, playlistRows.value.map(getScreenPosition));
  strokePath(context, foregroundColor.value, 1.5);
  context.font = "600 10px system-ui, sans-serif";
  for (const [index, row] of playlistRows.value.entries()) {
    const isPlaying = row === playingPlaylistRow.value;
    drawMarker(context, row, {
      radius: isPlaying ? PLAYING_MARKER_RADIUS : TRACK_MARKER_RADIUS,
      lineWidth: 1.5,
      fillColor: isPlaying ? foregroundColor.value : backgroundColor.value,
    });
    context.fillStyle = isPlaying ? backgroundColor.value : foregroundColor.value;
    context.fillText(String(index + 1), ...getScreenPosition(row));
  }
}

function drawLasso(context: Context) {
  context.beginPath();
  tracePath(context, lassoPath.value);
  context.closePath();
  context.fillStyle = `${foregroundColor.value}14`;
  context.fill();
  strokePath(context, foregroundColor.value, 1);
}
