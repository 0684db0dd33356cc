import { useSignal } from "@preact/signals";
import { isExportedPage } from "../../api/embedded";
import { isAudioSuspended } from "../../audio/output";
import { isLassoMode } from "../../map/gestures";
import { resetZoom, zoomIn, zoomOut } from "../../map/zoom";
import { findSimilarToFile } from "../../state/neighbors";
import { hasAudio, remappedPositions } from "../../state/project";
import { Icon } from "../common/Icon";
import { JobStatus } from "./JobStatus";
import { Legend } from "./Legend";
import { MapCanvas } from "./MapCanvas";
import { Notifications } from "./Notifications";
import { SelectionBar } from "./SelectionBar";
import { Tooltip } from "./Tooltip";

export function MapArea() {
  const isDropTarget = useSignal(false);
  const handleDragOver = (event: DragEvent) => {
    event.preventDefault();
    isDropTarget.value = !isExportedPage() && event.dataTransfer?.types.includes("Files") === true;
  };
  const handleDrop = (event: DragEvent) => {
    event.preventDefault();
    isDropTarget.value = false;
    const file = event.dataTransfer?.files[0];
    if (file && !isExportedPage()) void findSimilarToFile(file);
  };
  return (
    <main
      class={isDropTarget.value ? "map dropping" : "map"}
      onDrop={handleDrop}
      onDragOver={handleDragOver}
      onDragLeave={() => (isDropTarget.value = false)}
    >
      <MapCanvas />
      <Tooltip />
      <Legend />
      <div class="top-controls">
        {isAudioSuspended.value && hasAudio() && (
          <button type="button" class="pill primary">
            <Icon name="sound" /> Click to enable sound
          </button>
        )}
        {remappedPositions.value && (
          <button type="button" class="pill" onClick={() => (remappedPositions.value = null)}>
            Back to the whole map
          </button>
        )}
        <JobStatus />
      </div>
      <Toolbar />
      <div class="bottom-controls">
        <Notifications />
        <SelectionBar />
      </div>
    </main>
  );
}

function Toolbar() {
  return (
    <div class="tools card">
      <button
        type="button"
        title="Lasso (or hold Shift)"
        aria-pressed={isLassoMode.value}
        onClick={() => (isLassoMode.value = !isLassoMode.value)}
      >
        <Icon name="lasso" />
      </button>
      <button type="button" title="Zoom in (+)" onClick={zoomIn}>
        <Icon name="plus" />
      </button>
      <button type="button" title="Zoom out (−)" onClick={zoomOut}>
        <Icon name="minus" />
      </button>
      <button type="button" title="Show all (0)" onClick={resetZoom}>
        <Icon name="frame" />
      </button>
    </div>
  );
}
