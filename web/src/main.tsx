import { effect } from "@preact/signals";
import { render } from "preact";
import { loadEmbeddedProject } from "./api/embedded";
import { initializeChannels } from "./audio/channels";
import { initializeAudioOutput } from "./audio/output";
import { initializePlayer } from "./audio/player";
import { initializePreviews } from "./audio/previews";
import { App } from "./components/App";
import { initializeShortcuts } from "./components/shortcuts";
import { getScreenPosition, isViewportMeasured, type Point } from "./map/camera";
import { initializeRegionLabels } from "./map/regionLabels";
import { initializeThumbnails } from "./map/thumbnails";
import { initializeLabels } from "./state/labels";
import { initializeNeighbors } from "./state/neighbors";
import { initializePersistence } from "./state/persistence";
import { initializePlaylist } from "./state/playlist";
import { pollProjectState } from "./state/polling";
import { items, projectState, setView } from "./state/project";
import { initializeSelection } from "./state/selection";
import { initializeTheme } from "./state/theme";
import { initializeTrackedRows } from "./state/trackedRows";
import "./styles/base.css";
import "./styles/map.css";
import "./styles/panels.css";

/** Return an item's position on the canvas, for scripts that drive the page. */
function locateItem(name: string): Point | null {
  const [row] = items.value?.findRows([name]) ?? [];
  return row !== undefined && isViewportMeasured() ? getScreenPosition(row) : null;
}

const embeddedProject = loadEmbeddedProject();

initializeTheme();
initializePersistence();
initializeTrackedRows(items);

initializeAudioOutput();
initializeChannels();
initializePlayer();
initializePreviews();

initializeSelection();
initializeNeighbors();
initializePlaylist();
initializeLabels();
initializeThumbnails();
initializeRegionLabels();
initializeShortcuts();

Object.assign(window, { sonomap: { locate: locateItem } });
effect(() => {
  if (projectState.value) document.title = `${projectState.value.title} · sonomap`;
});
render(<App />, document.getElementById("app") as HTMLElement);

// An exported page sends no requests, so its view id is arbitrary.
if (embeddedProject) setView({ ...embeddedProject.view, id: 0 }, embeddedProject.marks);
else void pollProjectState();
