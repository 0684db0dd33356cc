import { getThumbnailUrl, hasThumbnails } from "../../map/thumbnails";
import { getRowColor } from "../../state/colors";
import { items } from "../../state/project";
import { currentRow, hoveredRow, setCurrentRow, setHoveredRow } from "../../state/selection";
import { Swatch } from "./Swatch";

interface ItemButtonProps {
  row: number;
  note?: string;
  /** By default, a click makes the item current. */
  onClick?: () => void;
}

/** An item in a list. Hovering plays its preview, as on the map. */
export function ItemButton({ row, note, onClick }: ItemButtonProps) {
  const classNames = ["item"];
  if (row === currentRow.value) classNames.push("current");
  if (row === hoveredRow.value) classNames.push("hovered");
  // A list that changes under a stationary pointer also fires this event, and must not play.
  const handlePointerMove = (event: PointerEvent) => {
    if (event.movementX || event.movementY) setHoveredRow(row);
  };
  return (
    <button
      type="button"
      class={classNames.join(" ")}
      title={items.value?.getName(row)}
      onPointerMove={handlePointerMove}
      onPointerLeave={() => setHoveredRow(null)}
      onClick={onClick ?? (() => setCurrentRow(row))}
    >
      <Swatch color={getRowColor(row)} />
      {hasThumbnails() && <img src={getThumbnailUrl(row)} alt="" />}
      <span class="name">{items.value?.getBaseName(row)}</span>
      <small>{note}</small>
    </button>
  );
}
