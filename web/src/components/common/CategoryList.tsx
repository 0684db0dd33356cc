import type { CategoricalColumn } from "../../api/types";
import { formatInteger } from "../../format";
import { getCategoryColor } from "../../state/colors";
import { countCategories } from "../../state/columns";
import { columnFilters, toggleCategoryFilter } from "../../state/filters";
import { foldText } from "../../text";
import { Swatch } from "./Swatch";

interface CategoryListProps {
  columnName: string;
  column: CategoricalColumn;
  maxCount: number;
  showColors?: boolean;
  /** If given, only the categories that contain this text are listed. */
  query?: string;
}

/** The most frequent categories of a column, in the column's order. Each toggles its filter. */
export function CategoryList({
  columnName,
  column,
  maxCount,
  showColors,
  query,
}: CategoryListProps) {
  const counts = countCategories(column);
  const getCount = (code: number) => counts[code + 1];
  const getName = (code: number) => column.names[code] ?? "";
  const foldedQuery = foldText(query ?? "");
  const matchingCodes = [-1, ...column.names.keys()].filter(
    (code) => getCount(code) && (!foldedQuery || foldText(getName(code)).includes(foldedQuery)),
  );
  // The code -1, for missing values, is listed last.
  const getSortKey = (code: number) => (code < 0 ? column.names.length : code);
  const listedCodes = matchingCodes
    .toSorted((a, b) => getCount(b) - getCount(a))
    .slice(0, maxCount)
    .sort((a, b) => getSortKey(a) - getSortKey(b));
  const omittedCount = matchingCodes.length - listedCodes.length;
  const acceptedNames = columnFilters.value[columnName]?.values ?? [];
  return (
    <ul class="categories">
      {listedCodes.map((code) => (
        <li key={getName(code)}>
          <button
            type="button"
            class="item"
            aria-pressed={acceptedNames.includes(getName(code))}
            onClick={() => toggleCategoryFilter(columnName, getName(code))}
          >
            {showColors && <Swatch color={getCategoryColor(code)} />}
            <span class="name">{getName(code) || "none"}</span>
            <small>{formatInteger(getCount(code))}</small>
          </button>
        </li>
      ))}
      {omittedCount > 0 && <li class="hint">and {formatInteger(omittedCount)} more</li>}
    </ul>
  );
}
