import { isExportedPage } from "../api/embedded";
import { toggleMute } from "../audio/output";
import { activeTrack, playTrack, stopTrack } from "../audio/player";
import { playPreview, stopPreview } from "../audio/previews";
import { resetZoom, zoomIn, zoomOut } from "../map/zoom";
import { filteredRows } from "../state/filters";
import { stepThroughList } from "../state/itemList";
import { applyLabel, classNames, stepToNextSuggestion, undoLabels } from "../state/labels";
import { stepThroughNeighbors, stepToNextNeighbor } from "../state/neighbors";
import { activePanel } from "../state/panels";
import { hasAudio } from "../state/project";
import { toggleStar } from "../state/savedLists";
import {
  clearSelection,
  currentRow,
  hoveredRow,
  selectedRows,
  setCurrentRow,
  stepBackInHistory,
  targetRows,
} from "../state/selection";
import { focusLabelInput } from "./panels/LabelPanel";

interface Shortcut {
  /** Values of `KeyboardEvent.key`, with letters in lower case. */
  keys: string[];
  keyLabel: string;
  description: string;
  run: (key: string) => unknown;
  requiresServer?: boolean;
}

/** Select all and undo also work with Ctrl or Cmd. */
const KEYS_WITH_OPTIONAL_MODIFIER = ["a", "z"];
const ACTIVATION_KEYS = [" ", "Enter"];

const SHORTCUTS: Shortcut[] = [
  {
    keys: ["ArrowRight"],
    keyLabel: "→",
    description: "Step to the nearest item not yet heard",
    run: stepToNextNeighbor,
  },
  {
    keys: ["ArrowLeft"],
    keyLabel: "←",
    description: "Step back through what was heard",
    run: stepBackInHistory,
  },
  {
    keys: ["ArrowUp", "ArrowDown"],
    keyLabel: "↑ ↓",
    description: "Move along the neighbours, or the list",
    run: stepVertically,
  },
  {
    keys: ["Enter"],
    keyLabel: "Enter",
    description: "Choose the item that is sounding",
    run: makeHoveredRowCurrent,
  },
  { keys: [" "], keyLabel: "Space", description: "Play all of it, or stop", run: togglePlayback },
  {
    keys: ["s"],
    keyLabel: "S",
    description: "Star",
    run: () => toggleStar(targetRows.value),
    requiresServer: true,
  },
  {
    keys: ["l"],
    keyLabel: "L",
    description: "Type a label",
    run: focusLabelInput,
    requiresServer: true,
  },
  {
    keys: [..."123456789"],
    keyLabel: "1 to 9",
    description: "Give that label",
    run: applyNumberedLabel,
    requiresServer: true,
  },
  {
    keys: ["n"],
    keyLabel: "N",
    description: "Listen to the item most worth labelling",
    run: stepToNextSuggestion,
    requiresServer: true,
  },
  {
    keys: ["z"],
    keyLabel: "Z",
    description: "Undo a label",
    run: undoLabels,
    requiresServer: true,
  },
  {
    keys: ["a"],
    keyLabel: "A",
    description: "Select all that pass the filters",
    run: () => (selectedRows.value = filteredRows.value),
  },
  {
    keys: ["/"],
    keyLabel: "/",
    description: "Search",
    run: () => document.getElementById("search")?.focus(),
  },
  { keys: ["m"], keyLabel: "M", description: "Mute", run: toggleMute },
  {
    keys: ["+", "=", "-", "0"],
    keyLabel: "+ − 0",
    description: "Zoom in, out, and to the whole map",
    run: zoomByKey,
  },
  {
    keys: ["Escape"],
    keyLabel: "Esc",
    description: "Stop, and clear the selection",
    run: stopAndDeselect,
  },
  {
    keys: ["?"],
    keyLabel: "?",
    description: "Show these keys",
    run: () => document.getElementById("help")?.click(),
  },
];

export function getAvailableShortcuts(): Shortcut[] {
  return SHORTCUTS.filter((shortcut) => !(shortcut.requiresServer && isExportedPage()));
}

export function initializeShortcuts() {
  addEventListener("keydown", handleKeyDown);
  // A clicked button loses the focus, so that Space plays and does not activate it again.
  addEventListener("click", (event) => {
    const isPointerClick = event.detail > 0;
    if (isPointerClick) (event.target as Element).closest("button")?.blur();
  });
}

function handleKeyDown(event: KeyboardEvent) {
  const target = event.target as HTMLElement;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (key === "Escape" && target.closest("input, select")) target.blur();
  if (event.defaultPrevented || event.altKey || target.closest("input, select, dialog")) return;
  if ((event.ctrlKey || event.metaKey) && !KEYS_WITH_OPTIONAL_MODIFIER.includes(key)) return;
  if (ACTIVATION_KEYS.includes(key) && target.closest("button, a, summary")) return;
  const shortcut = getAvailableShortcuts().find(({ keys }) => keys.includes(key));
  if (!shortcut) return;
  event.preventDefault();
  shortcut.run(key);
}

function stepVertically(key: string) {
  const step = key === "ArrowUp" ? -1 : 1;
  if (activePanel.value === "List") stepThroughList(step);
  else stepThroughNeighbors(step);
}

function makeHoveredRowCurrent() {
  if (hoveredRow.value !== null) setCurrentRow(hoveredRow.value);
}

function togglePlayback() {
  if (activeTrack.value) return stopTrack();
  const row = currentRow.value;
  if (row === null || !hasAudio()) return;
  // An exported page contains only previews.
  return isExportedPage() ? playPreview(row) : playTrack(row);
}

function applyNumberedLabel(key: string) {
  const className = classNames.value[Number(key) - 1];
  if (className) void applyLabel(className);
}

function zoomByKey(key: string) {
  if (key === "0") resetZoom();
  else if (key === "-") zoomOut();
  else zoomIn();
}

function stopAndDeselect() {
  stopTrack();
  stopPreview();
  if (selectedRows.value.length) clearSelection();
  else setCurrentRow(null);
}
