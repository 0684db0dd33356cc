import type { NumericColumn } from "../../api/types";
import { formatCell } from "../../format";
import { colorColumnName, getGradientColor, requestedColorColumn } from "../../state/colors";
import { computeQuantiles, isCategorical } from "../../state/columns";
import { columns, items } from "../../state/project";
import { CategoryList } from "../common/CategoryList";
import { ColumnSelect } from "../common/ColumnSelect";

const MAX_LISTED_CATEGORIES = 14;
const GRADIENT_STOPS = [0, 0.25, 0.5, 0.75, 1];

export function Legend() {
  if (!items.value) return null;
  const columnName = colorColumnName.value;
  const column = columns.value.get(columnName);
  return (
    <section class="legend card" aria-label="Legend">
      <ColumnSelect
        label="Colour by"
        value={columnName}
        emptyLabel={column ? undefined : "nothing"}
        onChange={(name) => (requestedColorColumn.value = name)}
      />
      {column && isCategorical(column) && (
        <CategoryList
          columnName={columnName}
          column={column}
          maxCount={MAX_LISTED_CATEGORIES}
          showColors
        />
      )}
      {column && !isCategorical(column) && <ColorBar columnName={columnName} column={column} />}
    </section>
  );
}

function ColorBar({ columnName, column }: { columnName: string; column: NumericColumn }) {
  const stopColors = GRADIENT_STOPS.map(getGradientColor).join();
  const isAudio = items.value?.isAudio === true;
  const [minimum, median, maximum] = computeQuantiles(column, 3).map((value) =>
    formatCell(columnName, value, isAudio),
  );
  return (
    <div class="gradient">
      <div style={{ background: `linear-gradient(to top, ${stopColors})` }} />
      <small>{maximum}</small>
      <small>{median}</small>
      <small>{minimum}</small>
    </div>
  );
}
