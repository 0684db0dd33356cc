import { useSignal } from "@preact/signals";
import { isExportedPage } from "../../api/embedded";
import * as api from "../../api/endpoints";
import type { CategoricalColumn, NumericColumn } from "../../api/types";
import { formatColumnName, formatCount, formatInteger, getAudioColumnUnit } from "../../format";
import { computeQuantiles, isCategorical } from "../../state/columns";
import {
  clearFilters,
  collectionFilter,
  columnFilters,
  encodedFilterMask,
  filteredRows,
  filterMask,
  setColumnFilter,
} from "../../state/filters";
import { reportErrors, showNotification } from "../../state/notifications";
import { activePanel } from "../../state/panels";
import { columns, createLatestRequestRunner, items } from "../../state/project";
import { collectionNames } from "../../state/savedLists";
import { selectedRows } from "../../state/selection";
import { CategoryList } from "../common/CategoryList";
import { Select } from "../common/inputs";
import { Section } from "../common/Section";

const MAX_LISTED_CATEGORIES = 12;

const runDuplicatesRequest = createLatestRequestRunner<number[][]>((groups) => {
  selectedRows.value = groups.flat();
  if (!groups.length) return showNotification("There are no duplicates.");
  showNotification(`${formatCount(groups.length, "group")} of copies and near-copies.`);
  activePanel.value = "List";
});

function selectDuplicates() {
  return reportErrors(() =>
    runDuplicatesRequest((viewId) => api.findDuplicates(viewId, encodedFilterMask.value)),
  );
}

export function FilterPanel() {
  const columnEntries = [...columns.value];
  const totalCount = formatCount(items.value?.count ?? 0, "item");
  return (
    <>
      <Section title={`${formatInteger(filteredRows.value.length)} of ${totalCount}`}>
        <div class="row">
          <button type="button" disabled={!filterMask.value} onClick={clearFilters}>
            Clear filters
          </button>
          <button type="button" onClick={() => (selectedRows.value = filteredRows.value)}>
            Select these
          </button>
          {!isExportedPage() && (
            <button type="button" onClick={selectDuplicates}>
              Duplicates
            </button>
          )}
        </div>
        {collectionNames.value.length > 0 && (
          <Select
            label="Collection"
            value={collectionFilter.value}
            options={[{ value: "", label: "any" }, ...collectionNames.value]}
            onChange={(name) => (collectionFilter.value = name)}
          />
        )}
      </Section>
      <section aria-label="Ranges">
        {columnEntries.map(
          ([name, column]) =>
            !isCategorical(column) && <RangeFilter key={name} columnName={name} column={column} />,
        )}
      </section>
      <section aria-label="Values">
        {columnEntries.map(
          ([name, column]) =>
            isCategorical(column) && (
              <CategoryFilter key={name} columnName={name} column={column} />
            ),
        )}
      </section>
    </>
  );
}

function RangeFilter({ columnName, column }: { columnName: string; column: NumericColumn }) {
  const { low, high } = columnFilters.value[columnName] ?? {};
  const [minimum, maximum] = computeQuantiles(column, 2);
  const displayName = formatColumnName(columnName);
  const setBounds = (bounds: { low?: number; high?: number }) => {
    const isUnbounded = bounds.low === undefined && bounds.high === undefined;
    setColumnFilter(columnName, isUnbounded ? null : bounds);
  };
  return (
    <div class="field range">
      <span>
        {displayName} <small>{items.value?.isAudio && getAudioColumnUnit(columnName)}</small>
      </span>
      <BoundInput
        label={`Least ${displayName}`}
        value={low}
        dataLimit={minimum}
        onInput={(value) => setBounds({ low: value, high })}
      />
      <BoundInput
        label={`Greatest ${displayName}`}
        value={high}
        dataLimit={maximum}
        onInput={(value) => setBounds({ low, high: value })}
      />
    </div>
  );
}

interface BoundInputProps {
  label: string;
  value: number | undefined;
  /** The column's minimum or maximum, which is shown as the placeholder. */
  dataLimit: number;
  onInput: (value: number | undefined) => void;
}

function BoundInput({ label, value, dataLimit, onInput }: BoundInputProps) {
  // The text is written only if its value differs. A controlled input would turn "0.0" into "0".
  const synchronizeText = (input: HTMLInputElement | null) => {
    if (!input?.validity.valid || Object.is(input.valueAsNumber, value ?? Number.NaN)) return;
    input.value = String(value ?? "");
  };
  const handleInput = ({ validity, valueAsNumber }: HTMLInputElement) => {
    if (validity.valid) onInput(Number.isNaN(valueAsNumber) ? undefined : valueAsNumber);
  };
  return (
    <input
      type="number"
      step="any"
      aria-label={label}
      placeholder={Number.isNaN(dataLimit) ? "" : String(Number(dataLimit.toPrecision(3)))}
      ref={synchronizeText}
      onInput={(event) => handleInput(event.currentTarget)}
    />
  );
}

function CategoryFilter({ columnName, column }: { columnName: string; column: CategoricalColumn }) {
  const query = useSignal("");
  const isOpen = useSignal(false);
  if (!column.names.length) return null;
  const acceptedNames = columnFilters.value[columnName]?.values ?? [];
  return (
    <details
      class="category-filter"
      onToggle={(event) => (isOpen.value = event.currentTarget.open)}
    >
      <summary>
        {columnName} <small>{acceptedNames.map((name) => name || "none").join(", ")}</small>
      </summary>
      {column.names.length > MAX_LISTED_CATEGORIES && (
        <input
          type="search"
          aria-label={`Find in ${columnName}`}
          placeholder="Find"
          onInput={(event) => (query.value = event.currentTarget.value)}
        />
      )}
      {isOpen.value && (
        <CategoryList
          columnName={columnName}
          column={column}
          maxCount={MAX_LISTED_CATEGORIES}
          query={query.value}
        />
      )}
    </details>
  );
}
