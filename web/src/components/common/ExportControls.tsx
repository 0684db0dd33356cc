import type { ExportRequest } from "../../api/types";
import { copyFilesToDirectory, downloadExport } from "../../state/exports";
import { hasAudio } from "../../state/project";
import { TextForm } from "./inputs";

interface ExportFormat {
  suffix: ExportRequest["suffix"];
  label: string;
  requiresAudio?: boolean;
  requiresOrder?: boolean;
}

const EXPORT_FORMATS: ExportFormat[] = [
  { suffix: ".m3u8", label: "Playlist", requiresAudio: true },
  { suffix: ".zip", label: "Zip", requiresAudio: true },
  { suffix: ".mp3", label: "One mix", requiresAudio: true, requiresOrder: true },
  { suffix: ".csv", label: "Table" },
  { suffix: ".png", label: "Picture", requiresOrder: true },
];

/** Exports a selection, or a playlist if `ordered`. */
export function ExportControls({ rows, ordered }: { rows: number[]; ordered: boolean }) {
  const formats = EXPORT_FORMATS.filter(
    (format) => (hasAudio() || !format.requiresAudio) && (ordered || !format.requiresOrder),
  );
  return (
    <>
      <div class="row">
        {formats.map(({ suffix, label }) => (
          <button
            type="button"
            key={suffix}
            title={suffix}
            onClick={() => downloadExport({ suffix, rows, ordered })}
          >
            {label}
          </button>
        ))}
      </div>
      {hasAudio() && (
        <TextForm
          label="Folder, such as ~/Desktop/picks"
          submitLabel="Copy"
          onSubmit={(directory) => copyFilesToDirectory(rows, directory, ordered)}
        />
      )}
    </>
  );
}
