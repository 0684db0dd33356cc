import { formatColumnName } from "../../format";
import { columns } from "../../state/project";
import { Select } from "./inputs";

interface ColumnSelectProps {
  label: string;
  value: string;
  /** If given, the label of a first option whose value is "". */
  emptyLabel?: string;
  onChange: (columnName: string) => unknown;
}

export function ColumnSelect({ emptyLabel, ...selectProps }: ColumnSelectProps) {
  const options = [...columns.value.keys()].map((name) => ({
    value: name,
    label: formatColumnName(name),
  }));
  if (emptyLabel) options.unshift({ value: "", label: emptyLabel });
  return <Select {...selectProps} options={options} />;
}
