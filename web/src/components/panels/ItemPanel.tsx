import { getEmbeddedProject } from "../../api/embedded";
import { formatCount } from "../../format";
import type { ItemTable } from "../../state/itemTable";
import { findSimilarToFile, neighbors } from "../../state/neighbors";
import { hasAudio, items } from "../../state/project";
import { currentRow, queryTitle } from "../../state/selection";
import { ItemButton } from "../common/ItemButton";
import { FileInput } from "../common/inputs";
import { Section } from "../common/Section";
import { ItemDetailsSection } from "./ItemDetailsSection";

export function ItemPanel() {
  const itemTable = items.value;
  if (!itemTable) return null;
  if (queryTitle.value) return <NeighborList title={queryTitle.value} />;
  const row = currentRow.value;
  if (row === null) return <Introduction itemTable={itemTable} />;
  return (
    <>
      <ItemDetailsSection key={`${itemTable.data.key} ${row}`} row={row} itemTable={itemTable} />
      <NeighborList title="Nearest neighbours" />
    </>
  );
}

function NeighborList({ title }: { title: string }) {
  return (
    <Section title={title}>
      {neighbors.value.map(({ row, distance }) => (
        <ItemButton key={row} row={row} note={distance.toPrecision(3)} />
      ))}
    </Section>
  );
}

function Introduction({ itemTable }: { itemTable: ItemTable }) {
  const embeddedProject = getEmbeddedProject();
  const noun = itemTable.isAudio ? "sound" : "item";
  const action = hasAudio() ? "Move over the map to hear them, and click" : "Click";
  return (
    <Section title={formatCount(itemTable.count, noun)}>
      <p>
        Similar {noun}s lie together. {action} one to see its neighbours.
      </p>
      <p class="hint">
        Drag to pan, scroll to zoom, and hold Shift to lasso. Press ? for the keys.
      </p>
      {embeddedProject?.previews && (
        <p class="hint">This page holds a short preview of every sound.</p>
      )}
      {!embeddedProject && itemTable.isAudio && (
        <>
          <p class="hint">Drop a file on the map to find similar sounds.</p>
          <FileInput label="Choose a file…" onSelect={findSimilarToFile} />
        </>
      )}
    </Section>
  );
}
