import { isExportedPage } from "../../api/embedded";
import * as api from "../../api/endpoints";
import { formatCount, formatInteger } from "../../format";
import { resetZoom } from "../../map/zoom";
import { collectionFilter } from "../../state/filters";
import { findSimilarToRows } from "../../state/neighbors";
import { reportErrors, showNotification } from "../../state/notifications";
import { activePanel } from "../../state/panels";
import { createLatestRequestRunner, remappedPositions } from "../../state/project";
import { collectionNames, toggleStar, updateSavedList } from "../../state/savedLists";
import { clearSelection, selectedRows } from "../../state/selection";
import { ExportControls } from "../common/ExportControls";
import { Icon } from "../common/Icon";
import { TextForm } from "../common/inputs";
import { focusLabelInput } from "../panels/LabelPanel";

const runRemapRequest = createLatestRequestRunner<{ xy: Float32Array }>(({ xy }) => {
  remappedPositions.value = xy;
  clearSelection();
  resetZoom();
});

function remapRows(rows: number[]) {
  showNotification(`Mapping ${formatCount(rows.length, "item")}…`);
  return reportErrors(() => runRemapRequest((viewId) => api.remapRows(viewId, rows)));
}

export function SelectionBar() {
  const rows = selectedRows.value;
  if (!rows.length) return null;
  return (
    <section class="card selection" aria-label="Selection">
      <button type="button" onClick={() => (activePanel.value = "List")}>
        <strong>{formatInteger(rows.length)} selected</strong>
      </button>
      {!isExportedPage() && <SelectionActions rows={rows} />}
      <button type="button" title="Clear the selection (Esc)" onClick={clearSelection}>
        <Icon name="close" />
      </button>
    </section>
  );
}

function SelectionActions({ rows }: { rows: number[] }) {
  return (
    <>
      <button type="button" onClick={() => toggleStar(rows)}>
        Star
      </button>
      <button type="button" onClick={focusLabelInput}>
        Label
      </button>
      <button type="button" onClick={() => findSimilarToRows(rows)}>
        Find similar
      </button>
      <button type="button" onClick={() => remapRows(rows)}>
        Remap
      </button>
      <details name="selection">
        <summary>Collect</summary>
        <CollectionMenu rows={rows} />
      </details>
      <details name="selection">
        <summary>Export</summary>
        <div class="card menu">
          <ExportControls rows={rows} ordered={false} />
        </div>
      </details>
    </>
  );
}

function CollectionMenu({ rows }: { rows: number[] }) {
  const filteredCollection = collectionFilter.value;
  const addRows = async (name: string) => {
    const isSaved = await updateSavedList({ kind: "collection", name, add: rows });
    if (isSaved) showNotification(`Added to “${name}”.`);
  };
  const removeRows = () =>
    updateSavedList({ kind: "collection", name: filteredCollection, remove: rows });
  return (
    <div class="card menu">
      <TextForm
        label="Collection name"
        submitLabel="Add"
        suggestions={collectionNames.value}
        onSubmit={addRows}
      />
      {filteredCollection && (
        <button type="button" onClick={removeRows}>
          Remove from “{filteredCollection}”
        </button>
      )}
    </div>
  );
}
