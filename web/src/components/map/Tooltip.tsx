import { getScreenPosition, viewportSize } from "../../map/camera";
import { getThumbnailUrl, hasThumbnails } from "../../map/thumbnails";
import { items } from "../../state/project";
import { hoveredRow } from "../../state/selection";

// In pixels.
const OFFSET_X = 14;
const OFFSET_Y = 10;
const RESERVED_WIDTH = 280;
const RESERVED_HEIGHT = 60;

export function Tooltip() {
  const row = hoveredRow.value;
  if (row === null || !items.value) return null;
  const [x, y] = getScreenPosition(row);
  if (Number.isNaN(x)) return null;
  const { width, height } = viewportSize.value;
  const horizontalStyle =
    x > width - RESERVED_WIDTH
      ? { right: `${width - x + OFFSET_X}px` }
      : { left: `${x + OFFSET_X}px` };
  const top = `${Math.min(y + OFFSET_Y, height - RESERVED_HEIGHT)}px`;
  return (
    <div class="tooltip card" role="tooltip" style={{ ...horizontalStyle, top }}>
      {hasThumbnails() && <img class="thumbnail" src={getThumbnailUrl(row)} alt="" />}
      <strong>{items.value.getBaseName(row)}</strong>
      <small>{items.value.getDirectory(row)}</small>
    </div>
  );
}
