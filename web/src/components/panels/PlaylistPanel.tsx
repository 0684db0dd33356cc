import type { SavedList } from "../../api/types";
import { stopTrack } from "../../audio/player";
import { formatClockTime, formatCount } from "../../format";
import { showNotification } from "../../state/notifications";
import {
  openSavedPlaylist,
  planPlaylist,
  planWithNewSeed,
  playingPlaylistRow,
  playlistLength,
  playlistRows,
  playPlaylistFrom,
  setWaypoints,
  vetoTrack,
  walkStray,
  waypointRows,
} from "../../state/playlist";
import { hasAudio, items, savedLists, serverConfig } from "../../state/project";
import { updateSavedList } from "../../state/savedLists";
import { targetRows } from "../../state/selection";
import { ExportControls } from "../common/ExportControls";
import { Icon } from "../common/Icon";
import { ItemButton } from "../common/ItemButton";
import { TextForm } from "../common/inputs";
import { Section } from "../common/Section";

const MAX_ADDED_WAYPOINTS = 20;
const MIN_TRACK_COUNT = 2;
const SKIP_FADE_SECONDS = 0.3;

export function PlaylistPanel() {
  const waypointCount = waypointRows.value.length;
  const isWalk = waypointCount === 1;
  return (
    <>
      <Section title={getPlannerTitle(waypointCount)}>
        {waypointCount === 0 && (
          <p class="hint">
            Start from one track for a walk. Add a second for a path that drifts from one to the
            other.
          </p>
        )}
        <WaypointButtons />
        <LengthField />
        {isWalk && <StrayField />}
      </Section>
      {playlistRows.value.length > 0 && <TrackList isWalk={isWalk} />}
      {savedLists.value.playlist.length > 0 && (
        <Section title="Saved playlists">
          <ul class="tracks">
            {savedLists.value.playlist.map((playlist) => (
              <SavedPlaylistEntry key={playlist.name} playlist={playlist} />
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}

function getPlannerTitle(waypointCount: number): string {
  if (waypointCount === 0) return "Make a playlist";
  return waypointCount === 1 ? "A walk" : "A path";
}

function WaypointButtons() {
  const newWaypoints = targetRows.value.slice(0, MAX_ADDED_WAYPOINTS);
  const hasWaypoints = waypointRows.value.length > 0;
  return (
    <div class="row">
      <button
        type="button"
        disabled={!newWaypoints.length}
        onClick={() => setWaypoints(newWaypoints)}
      >
        Start here
      </button>
      <button
        type="button"
        disabled={!newWaypoints.length || !hasWaypoints}
        onClick={() => setWaypoints([...waypointRows.value, ...newWaypoints])}
      >
        Go to here
      </button>
      <button
        type="button"
        disabled={!playlistRows.value.length && !hasWaypoints}
        onClick={() => setWaypoints([])}
      >
        Clear
      </button>
    </div>
  );
}

function LengthField() {
  // An opened playlist has no waypoints, and planning would clear it.
  const handleChange = () => {
    if (waypointRows.value.length) void planPlaylist();
  };
  return (
    <label class="field">
      <span>Tracks</span>
      <input
        type="number"
        min={MIN_TRACK_COUNT}
        max={serverConfig.value?.max_playlist_length}
        placeholder="any"
        value={playlistLength.value || ""}
        onInput={(event) =>
          (playlistLength.value = Math.round(event.currentTarget.valueAsNumber) || 0)
        }
        onChange={handleChange}
      />
    </label>
  );
}

function StrayField() {
  return (
    <label class="field">
      <span>Stray</span>
      <input
        type="range"
        max={1}
        step={0.05}
        value={walkStray.value}
        onInput={(event) => (walkStray.value = event.currentTarget.valueAsNumber)}
        onChange={planPlaylist}
      />
    </label>
  );
}

function TrackList({ isWalk }: { isWalk: boolean }) {
  const rows = playlistRows.value;
  const durations = rows.map((row) => items.value?.getDuration(row) ?? Number.NaN);
  const totalSeconds = durations.reduce((sum, seconds) => sum + seconds, 0);
  const hasDurations = totalSeconds > 0; // NaN for the rows of a table
  const trackCount = formatCount(rows.length, "track");
  const isPlaying = playingPlaylistRow.value !== null;
  const savePlaylist = async (name: string) => {
    const isSaved = await updateSavedList({ kind: "playlist", name, clear: true, add: rows });
    if (isSaved) showNotification(`Saved “${name}”.`);
  };
  return (
    <Section title={hasDurations ? `${trackCount} · ${formatClockTime(totalSeconds)}` : trackCount}>
      <div class="row">
        {hasAudio() && (
          <button
            type="button"
            class="primary"
            onClick={() => (isPlaying ? stopTrack() : playPlaylistFrom(0))}
          >
            <Icon name={isPlaying ? "stop" : "play"} filled /> {isPlaying ? "Stop" : "Play"}
          </button>
        )}
        {isWalk && (
          <button type="button" onClick={planWithNewSeed}>
            Another walk
          </button>
        )}
      </div>
      <ol class="tracks">
        {rows.map((row, index) => (
          <li key={row} aria-current={row === playingPlaylistRow.value}>
            <small>{index + 1}</small>
            <ItemButton
              row={row}
              note={hasDurations ? formatClockTime(durations[index]) : ""}
              onClick={hasAudio() ? () => playPlaylistFrom(index, SKIP_FADE_SECONDS) : undefined}
            />
            <button
              type="button"
              class="borderless"
              title="Veto this track"
              onClick={() => vetoTrack(row)}
            >
              <Icon name="close" />
            </button>
          </li>
        ))}
      </ol>
      <TextForm label="Playlist name" submitLabel="Save" onSubmit={savePlaylist} />
      <ExportControls rows={rows} ordered />
    </Section>
  );
}

function SavedPlaylistEntry({ playlist: { name, rows, missing } }: { playlist: SavedList }) {
  const deletePlaylist = () => {
    if (!confirm(`Delete the playlist “${name}”?`)) return;
    void updateSavedList({ kind: "playlist", name, clear: true });
  };
  return (
    <li>
      <button type="button" class="item" onClick={() => openSavedPlaylist(rows)}>
        <span class="name">{name}</span>
        <small title={missing.join("\n")}>
          {formatCount(rows.length + missing.length, "track")}
          {missing.length > 0 && `, ${missing.length} missing`}
        </small>
      </button>
      <button type="button" class="borderless" title={`Delete ${name}`} onClick={deletePlaylist}>
        <Icon name="close" />
      </button>
    </li>
  );
}
