import * as api from "../api/endpoints";
import type { ExportRequest } from "../api/types";
import { formatCount } from "../format";
import { reportErrors, showNotification } from "./notifications";
import { getViewId, projectState } from "./project";

const OBJECT_URL_LIFETIME_MS = 60_000;

/** Download `request.rows`, or the whole map if there are none. `ordered` rows are a playlist. */
export function downloadExport(request: ExportRequest) {
  showNotification(`Preparing the ${request.suffix} file…`);
  return reportErrors(async () => {
    const { file, pageColumns } = await api.fetchExport(getViewId(), request);
    if (pageColumns) {
      const columnList = pageColumns.join(", ") || "none";
      showNotification(`Columns in the page, besides item names: ${columnList}.`);
    }
    saveFile(file, `${projectState.value?.title}${request.suffix}`);
  });
}

export function copyFilesToDirectory(rows: number[], directory: string, ordered: boolean) {
  return reportErrors(async () => {
    const result = await api.copyFiles(getViewId(), rows, directory, ordered);
    showNotification(`Copied ${formatCount(rows.length, "file")} to ${result.directory}.`);
  });
}

function saveFile(file: Blob, fileName: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = fileName;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), OBJECT_URL_LIFETIME_MS);
}
