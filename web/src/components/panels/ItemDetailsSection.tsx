import { useSignal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { isExportedPage } from "../../api/embedded";
import * as api from "../../api/endpoints";
import { ignoreRequestError } from "../../api/http";
import type { ItemDetails } from "../../api/types";
import { activeTrack, playTrack, stopTrack } from "../../audio/player";
import { formatCell, formatColumnName, formatInteger } from "../../format";
import { normalizedPositions } from "../../map/camera";
import { findCoincidentRows } from "../../map/picking";
import { getThumbnailUrl, hasThumbnails } from "../../map/thumbnails";
import { getCell } from "../../state/columns";
import type { ItemTable } from "../../state/itemTable";
import { reportErrors, showNotification } from "../../state/notifications";
import { activePanel } from "../../state/panels";
import { columns, getViewId, hasAudio } from "../../state/project";
import { starredRows, toggleStar } from "../../state/savedLists";
import { selectedRows } from "../../state/selection";
import { DescriptionList } from "../common/DescriptionList";
import { Icon } from "../common/Icon";
import { Waveform } from "./Waveform";

/** The name of a sound already shows these. */
const COLUMNS_IN_AUDIO_NAME = ["folder", "file", "source", "start"];

export function ItemDetailsSection({ row, itemTable }: { row: number; itemTable: ItemTable }) {
  const details = useSignal<ItemDetails | null>(null);
  useEffect(() => {
    if (!hasAudio() || isExportedPage()) return;
    // Playing the preview reports a missing file.
    api.fetchItemDetails(getViewId(), row).then((response) => {
      details.value = response;
    }, ignoreRequestError);
  }, []);
  const baseName = itemTable.getBaseName(row);
  return (
    <section aria-label="Details" class="details">
      <div class="row top">
        <div class="grow">
          <h2>{baseName}</h2>
          <small>{itemTable.getDirectory(row)}</small>
        </div>
        {!isExportedPage() && <StarButton row={row} />}
      </div>
      {hasThumbnails() && (
        <img class="thumbnail large" src={getThumbnailUrl(row)} alt={`Item ${baseName}`} />
      )}
      {hasAudio() && <Waveform row={row} details={details.value} />}
      {details.value && (
        <FileActions row={row} path={details.value.path} isSlice={itemTable.data.sliced} />
      )}
      <DescriptionList entries={formatRowCells(row, itemTable.isAudio)} />
      <CoincidentItemsButton row={row} />
    </section>
  );
}

/** Return the name and text of each nonempty cell. A label hides the prediction. */
function formatRowCells(row: number, isAudio: boolean): [string, string][] {
  const hiddenColumns = isAudio ? [...COLUMNS_IN_AUDIO_NAME] : [];
  const labels = columns.value.get("label");
  if (labels && getCell(labels, row)) hiddenColumns.push("predicted");
  const entries: [string, string][] = [];
  for (const [name, column] of columns.value) {
    const text = formatCell(name, getCell(column, row), isAudio);
    if (text && !hiddenColumns.includes(name)) entries.push([formatColumnName(name), text]);
  }
  return entries;
}

function StarButton({ row }: { row: number }) {
  const isStarred = starredRows.value.has(row);
  return (
    <button
      type="button"
      class="borderless"
      title="Star (S)"
      aria-pressed={isStarred}
      onClick={() => toggleStar([row])}
    >
      <Icon name="star" filled={isStarred} />
    </button>
  );
}

function CoincidentItemsButton({ row }: { row: number }) {
  const coincidentRows = useMemo(() => findCoincidentRows(row), [normalizedPositions.value]);
  if (coincidentRows.length < 2) return null;
  const listRows = () => {
    selectedRows.value = coincidentRows;
    activePanel.value = "List";
  };
  return (
    <button type="button" onClick={listRows}>
      List the {formatInteger(coincidentRows.length)} copies at this spot
    </button>
  );
}

function getDownloadName(path: string, isSlice: boolean): string {
  const baseName = path.replace(/^.*[/\\]/, "");
  const fileName = isSlice ? `${baseName.replace(/\.\w+$/, "")} slice.wav` : baseName;
  // These characters would break the DownloadURL format, "type:name:url".
  return fileName.replace(/[:\n]/g, "_");
}

function FileActions({ row, path, isSlice }: { row: number; path: string; isSlice: boolean }) {
  const isPlaying = activeTrack.value?.row === row;
  const fileUrl = new URL(api.getFileUrl(getViewId(), row), location.href).href;
  const fileName = getDownloadName(path, isSlice);
  const copyPath = async () => {
    await navigator.clipboard.writeText(path);
    showNotification("Copied the path.");
  };
  const handleDragStart = (event: DragEvent) => {
    event.dataTransfer?.setData("DownloadURL", `application/octet-stream:${fileName}:${fileUrl}`);
  };
  return (
    <div class="row">
      <button
        type="button"
        title={isPlaying ? "Stop (Space)" : "Play it all (Space)"}
        onClick={() => (isPlaying ? stopTrack() : playTrack(row))}
      >
        <Icon name={isPlaying ? "stop" : "play"} filled />
      </button>
      <button type="button" onClick={() => reportErrors(copyPath)}>
        Copy path
      </button>
      <button
        type="button"
        title="Show it in the file manager"
        onClick={() => reportErrors(() => api.revealFile(getViewId(), row))}
      >
        Reveal
      </button>
      <a
        class="button"
        href={fileUrl}
        download={fileName}
        title="Drag it into a folder or a DAW, or click to save it"
        onDragStart={handleDragStart}
      >
        <Icon name="download" /> Drag
      </a>
    </div>
  );
}
