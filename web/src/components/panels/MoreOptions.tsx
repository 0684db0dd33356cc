import type { Signal } from "@preact/signals";
import {
  getPlaceholder,
  isNumericOption,
  type OptionField,
  type OptionTexts,
} from "../../state/optionValues";
import { Select, type SelectOption } from "../common/inputs";

/** The choice that leaves an option as it is. */
export const UNCHANGED_OPTION = { value: "", label: "as now" };
const BOOLEAN_OPTIONS = [
  { value: "true", label: "yes" },
  { value: "false", label: "no" },
];

/** The less common options of an operation, in a collapsed section. */
export function MoreOptions({
  fields,
  texts,
}: {
  fields: OptionField[];
  texts: Signal<OptionTexts>;
}) {
  return (
    <details class="more-options">
      <summary>More options</summary>
      {fields.map((field) => (
        <OptionInput
          key={field.name}
          field={field}
          text={texts.value[field.name] ?? ""}
          onChange={(text) => (texts.value = { ...texts.value, [field.name]: text })}
        />
      ))}
    </details>
  );
}

interface OptionInputProps {
  field: OptionField;
  text: string;
  onChange: (text: string) => void;
}

function OptionInput({ field, text, onChange }: OptionInputProps) {
  const isBoolean = field.type === "boolean";
  if (isBoolean && field.default === false) {
    return (
      <label class="field" title={field.help}>
        <span>{field.label}</span>
        <input
          type="checkbox"
          onChange={(event) => onChange(String(event.currentTarget.checked))}
        />
      </label>
    );
  }
  // A boolean without a default is detected from the input, so it needs a third state.
  const choices: SelectOption[] = isBoolean ? BOOLEAN_OPTIONS : (field.choices ?? []);
  if (choices.length) {
    return (
      <Select
        label={field.label}
        title={field.help}
        value={text}
        options={[UNCHANGED_OPTION, ...choices]}
        onChange={onChange}
      />
    );
  }
  const inputType = isNumericOption(field) ? "number" : "text";
  return (
    <label class="field" title={field.help}>
      <span>{field.label}</span>
      <input
        type={inputType as "text"}
        placeholder={getPlaceholder(field)}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </label>
  );
}
