import { useSignal, useSignalEffect } from "@preact/signals";
import { useRef } from "preact/hooks";
import { formatCell, formatCount, formatInteger } from "../../format";
import { getCell } from "../../state/columns";
import { isSortDescending, listedRows, sortColumnName } from "../../state/itemList";
import { columns, items } from "../../state/project";
import { currentRow, selectedRows } from "../../state/selection";
import { ColumnSelect } from "../common/ColumnSelect";
import { ItemButton } from "../common/ItemButton";

const ROW_HEIGHT = 28;
/** In pixels. Browsers limit the height of an element to slightly more than this. */
const MAX_SCROLL_HEIGHT = 8e6;
const ROWS_ABOVE_CURRENT = 5;

export function ListPanel() {
  const rowCount = listedRows.value.length;
  const title = selectedRows.value.length
    ? `${formatInteger(rowCount)} selected`
    : formatCount(rowCount, "item");
  return (
    <section class="list" aria-label="List">
      <h2>{title}</h2>
      <div class="row">
        <ColumnSelect
          label="Sort by"
          value={sortColumnName.value}
          emptyLabel="name"
          onChange={(name) => (sortColumnName.value = name)}
        />
        <button type="button" onClick={() => (isSortDescending.value = !isSortDescending.value)}>
          {isSortDescending.value ? "Descending" : "Ascending"}
        </button>
      </div>
      <VirtualList />
    </section>
  );
}

/** Return the scroll distance per row, which is less than its height in a very long list. */
function getScrollPerRow(rowCount: number): number {
  return Math.min(ROW_HEIGHT, MAX_SCROLL_HEIGHT / rowCount);
}

function scrollToIndex(container: HTMLElement, index: number, rowCount: number) {
  const scrollPerRow = getScrollPerRow(rowCount);
  const offsetY = (index - container.scrollTop / scrollPerRow) * ROW_HEIGHT;
  const isVisible = offsetY >= 0 && offsetY <= container.clientHeight - ROW_HEIGHT;
  if (!isVisible) container.scrollTop = (index - ROWS_ABOVE_CURRENT) * scrollPerRow;
}

/** Return the value of the sort column, or else the duration. */
function formatNote(row: number): string | undefined {
  const columnName = columns.value.has(sortColumnName.value) ? sortColumnName.value : "seconds";
  const column = columns.value.get(columnName);
  return column && formatCell(columnName, getCell(column, row), items.value?.isAudio === true);
}

/** Only the visible rows are rendered. */
function VirtualList() {
  const containerRef = useRef<HTMLDivElement>(null);
  const scrollTop = useSignal(0);

  useSignalEffect(() => {
    const index = listedRows.value.indexOf(currentRow.value ?? -1);
    if (containerRef.current && index >= 0) {
      scrollToIndex(containerRef.current, index, listedRows.value.length);
    }
  });

  const rows = listedRows.value;
  const scrollPerRow = getScrollPerRow(rows.length);
  const firstIndex = Math.max(
    0,
    Math.min(Math.floor(scrollTop.value / scrollPerRow), rows.length - 1),
  );
  const visibleRows = rows.slice(firstIndex, firstIndex + Math.ceil(innerHeight / ROW_HEIGHT));
  // With compressed scrolling, the last rows need room to be shown at their full height.
  const extraHeight = scrollPerRow < ROW_HEIGHT ? innerHeight : 0;
  const contentStyle = {
    height: `${rows.length * scrollPerRow + extraHeight}px`,
    paddingTop: `${firstIndex * scrollPerRow}px`,
  };
  return (
    <div
      class="rows"
      ref={containerRef}
      onScroll={(event) => (scrollTop.value = event.currentTarget.scrollTop)}
    >
      <div style={contentStyle}>
        {visibleRows.map((row) => (
          <ItemButton key={row} row={row} note={formatNote(row)} />
        ))}
      </div>
    </div>
  );
}
