import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { getEmbeddedProject } from "../api/embedded";
import * as api from "../api/endpoints";
import type { SkippedFile } from "../api/types";
import { isMuted, toggleMute, volume } from "../audio/output";
import { activeTrack, stopTrack } from "../audio/player";
import { formatInteger } from "../format";
import { clearFilters, filteredRows, filterMask, searchText } from "../state/filters";
import { reportErrors } from "../state/notifications";
import { selectMap } from "../state/polling";
import { hasAudio, items, projectState, view } from "../state/project";
import { setCurrentRow } from "../state/selection";
import { isDarkTheme } from "../state/theme";
import { Icon } from "./common/Icon";
import { Select } from "./common/inputs";
import { TableDialog } from "./common/TableDialog";
import { getAvailableShortcuts } from "./shortcuts";

export function TopBar() {
  const project = projectState.value;
  return (
    <header>
      <h1>{getEmbeddedProject()?.title ?? project?.title ?? "sonomap"}</h1>
      <SearchBox />
      <span class="grow" />
      <StopTrackButton />
      {project && project.skipped_count > 0 && <SkippedFilesButton count={project.skipped_count} />}
      {project && project.maps.length > 1 && (
        <Select
          hideLabel
          label="Map"
          value={view.value?.map ?? ""}
          options={project.maps}
          onChange={selectMap}
        />
      )}
      {hasAudio() && <VolumeControls />}
      <button
        type="button"
        class="borderless"
        title={isDarkTheme.value ? "Light theme" : "Dark theme"}
        onClick={() => (isDarkTheme.value = !isDarkTheme.value)}
      >
        <Icon name="theme" />
      </button>
      <HelpButton />
    </header>
  );
}

function SearchBox() {
  const handleKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter") return;
    setCurrentRow(filteredRows.value[0] ?? null);
    document.getElementById("surface")?.focus();
  };
  return (
    <>
      <input
        id="search"
        type="search"
        aria-label="Search"
        placeholder="Search  /"
        value={searchText.value}
        onInput={(event) => (searchText.value = event.currentTarget.value)}
        onKeyDown={handleKeyDown}
      />
      {filterMask.value && (
        <button
          type="button"
          class="borderless"
          title="Clear the search and the filters"
          onClick={clearFilters}
        >
          {formatInteger(filteredRows.value.length)} of {formatInteger(filterMask.value.length)}{" "}
          <Icon name="close" />
        </button>
      )}
    </>
  );
}

function StopTrackButton() {
  if (!activeTrack.value) return null;
  return (
    <button
      type="button"
      class="borderless playing"
      title="Stop, and hear what you hover over again"
      onClick={stopTrack}
    >
      <Icon name="stop" filled />{" "}
      <span class="name">{items.value?.getBaseName(activeTrack.value.row)}</span>
    </button>
  );
}

function VolumeControls() {
  return (
    <>
      <button
        type="button"
        class="borderless"
        title="Mute (M)"
        aria-pressed={isMuted.value}
        onClick={toggleMute}
      >
        <Icon name={isMuted.value ? "mute" : "sound"} />
      </button>
      <input
        class="volume"
        type="range"
        aria-label="Volume"
        max={1}
        step={0.02}
        value={volume.value}
        onInput={(event) => (volume.value = event.currentTarget.valueAsNumber)}
      />
    </>
  );
}

function SkippedFilesButton({ count }: { count: number }) {
  const dialogRef = useRef<HTMLDialogElement>(null);
  const skippedFiles = useSignal<SkippedFile[]>([]);
  const openDialog = async () => {
    skippedFiles.value = await api.fetchSkippedFiles();
    dialogRef.current?.showModal();
  };
  const rows = skippedFiles.value.map(({ item, reason }) => ({ header: item, text: reason }));
  return (
    <>
      <button type="button" class="borderless" onClick={() => reportErrors(openDialog)}>
        {formatInteger(count)} skipped
      </button>
      <TableDialog title="Skipped files" dialogRef={dialogRef} rows={rows} />
    </>
  );
}

function HelpButton() {
  const dialogRef = useRef<HTMLDialogElement>(null);
  const rows = getAvailableShortcuts().map(({ keyLabel, description }) => ({
    header: <kbd>{keyLabel}</kbd>,
    text: description,
  }));
  return (
    <>
      <button
        type="button"
        id="help"
        class="borderless"
        title="Keys (?)"
        onClick={() => dialogRef.current?.showModal()}
      >
        <Icon name="help" />
      </button>
      <TableDialog title="Keys" dialogRef={dialogRef} rows={rows} />
    </>
  );
}
