import type { CategoricalColumn, Propagation } from "../../api/types";
import { formatCell, formatCount, formatInteger, formatPercent } from "../../format";
import { getCategoryColor } from "../../state/colors";
import { countCategories, getCell } from "../../state/columns";
import {
  applyLabel,
  classNames,
  importLabels,
  isPredicting,
  labelColumn,
  propagation,
  stepToNextSuggestion,
  undoLabels,
  updatePredictions,
} from "../../state/labels";
import { activePanel } from "../../state/panels";
import { items, labelColumns } from "../../state/project";
import { currentRow, selectedRows, targetRows } from "../../state/selection";
import { ItemButton } from "../common/ItemButton";
import { FileInput, TextForm } from "../common/inputs";
import { Section } from "../common/Section";
import { Swatch } from "../common/Swatch";

const LABEL_INPUT_ID = "new-label";
const MAX_LISTED_CLASSES = 30;
const NUMBER_KEY_COUNT = 9;

export function focusLabelInput() {
  activePanel.value = "Label";
  // A microtask runs after Preact has rendered the panel, and before the next key event.
  queueMicrotask(() => document.getElementById(LABEL_INPUT_ID)?.focus());
}

export function LabelPanel() {
  if (!labelColumn.value) return null;
  const rows = targetRows.value;
  return (
    <>
      <Section title={`Label ${describeTarget()}`}>
        <p class="hint">{getHint(rows)}</p>
        <TextForm
          id={LABEL_INPUT_ID}
          label="New label"
          submitLabel="Label"
          suggestions={classNames.value}
          onSubmit={applyLabel}
        />
        <ClassButtons labels={labelColumn.value} />
        <div class="row">
          <button type="button" title="Undo (Z)" onClick={undoLabels}>
            Undo
          </button>
          <button type="button" disabled={!rows.length} onClick={() => applyLabel("")}>
            Clear
          </button>
          <FileInput label="Import…" onSelect={importLabels} />
        </div>
      </Section>
      {classNames.value.length > 0 && <Predictions />}
    </>
  );
}

function describeTarget() {
  if (selectedRows.value.length) return formatCount(selectedRows.value.length, "item");
  return currentRow.value === null ? "items" : items.value?.getBaseName(currentRow.value);
}

function getHint(rows: number[]): string {
  if (!rows.length) {
    return "Click an item or lasso a few, and name them. A label or two for each kind is enough to start.";
  }
  return rows.length === 1 ? describeLabelOrPrediction(rows[0]) : "";
}

function describeLabelOrPrediction(row: number): string {
  const { label, predicted, confidence } = labelColumns.value;
  const assignedLabel = getCell(label, row);
  if (assignedLabel) return `labelled ${assignedLabel}`;
  if (!predicted) return "";
  const predictedLabel = getCell(predicted, row);
  if (!predictedLabel) return "unlike any class";
  return `${predictedLabel}? ${formatCell("confidence", getCell(confidence, row), false)}`;
}

function ClassButtons({ labels }: { labels: CategoricalColumn }) {
  const counts = countCategories(labels);
  return (
    <div>
      {classNames.value.slice(0, MAX_LISTED_CLASSES).map((name, index) => {
        const code = labels.names.indexOf(name);
        // A class without a key has a hidden one-digit placeholder, which aligns the counts.
        const hasKey = index < NUMBER_KEY_COUNT;
        return (
          <button type="button" class="item" key={name} onClick={() => applyLabel(name)}>
            <Swatch color={getCategoryColor(code)} />
            <span class="name">{name}</span>
            <small>{formatInteger(counts[code + 1])}</small>
            <kbd style={{ visibility: hasKey ? "visible" : "hidden" }}>
              {hasKey ? index + 1 : 0}
            </kbd>
          </button>
        );
      })}
    </div>
  );
}

function Predictions() {
  const result = propagation.value;
  const suggestedRows = result?.label_next ?? [];
  const suspects = result?.suspects ?? [];
  return (
    <>
      <Section title="Predictions">
        {result && <p>{summarizePropagation(result)}</p>}
        <div class="row">
          <button type="button" disabled={isPredicting.value} onClick={updatePredictions}>
            {isPredicting.value ? "Predicting…" : "Predict the rest"}
          </button>
          {suggestedRows.length > 0 && (
            <button
              type="button"
              title="The item most worth labelling (N)"
              onClick={stepToNextSuggestion}
            >
              Listen next
            </button>
          )}
        </div>
      </Section>
      {suggestedRows.length > 0 && (
        <Section title="Most worth labelling">
          {suggestedRows.map((row) => (
            <ItemButton key={row} row={row} note={describeLabelOrPrediction(row)} />
          ))}
        </Section>
      )}
      {suspects.length > 0 && (
        <Section title="Labels that look wrong">
          {suspects.map(({ row, looks_like: likelyLabel }) => (
            <ItemButton key={row} row={row} note={`${likelyLabel}?`} />
          ))}
        </Section>
      )}
    </>
  );
}

function summarizePropagation(result: Propagation): string {
  const { predicted_count, blank_count, checked_count, accuracy } = result;
  const counts = `${formatInteger(predicted_count)} predicted, ${formatInteger(blank_count)} left blank.`;
  if (accuracy === null) return `${counts} The accuracy is not yet known.`;
  return `${counts} ${formatPercent(accuracy)} right on ${formatCount(checked_count, "held-out label")}.`;
}
