import type { Signal } from "@preact/signals";

const MAX_SUGGESTIONS = 200;

interface TextFormProps {
  id?: string;
  label: string;
  submitLabel: string;
  suggestions?: string[];
  onSubmit: (text: string) => unknown;
}

/** One line of text, which is submitted by Enter or by the button, and then cleared. */
export function TextForm({ id, label, submitLabel, suggestions, onSubmit }: TextFormProps) {
  const datalistId = suggestions && `${id ?? label.replaceAll(" ", "-")}-options`;
  const handleSubmit = (event: SubmitEvent) => {
    event.preventDefault();
    const input = (event.currentTarget as HTMLFormElement).elements[0] as HTMLInputElement;
    onSubmit(input.value.trim());
    input.value = "";
    input.blur();
  };
  return (
    <form class="row" onSubmit={handleSubmit}>
      <input
        id={id}
        class="grow"
        aria-label={label}
        placeholder={label}
        list={datalistId}
        autocomplete="off"
        required
      />
      <button type="submit">{submitLabel}</button>
      {suggestions && (
        <datalist id={datalistId}>
          {suggestions.slice(0, MAX_SUGGESTIONS).map((suggestion) => (
            <option key={suggestion} value={suggestion} />
          ))}
        </datalist>
      )}
    </form>
  );
}

/** A string is both the value and the label. */
export type SelectOption = string | { value: string; label: string };

interface SelectProps {
  label: string;
  value: string;
  options: SelectOption[];
  onChange: (value: string) => unknown;
  title?: string;
  hideLabel?: boolean;
}

export function Select({ label, value, options, onChange, title, hideLabel }: SelectProps) {
  const labeledOptions = options.map((option) =>
    typeof option === "string" ? { value: option, label: option } : option,
  );
  return (
    <label class="field" title={title}>
      <span class={hideLabel ? "visually-hidden" : ""}>{label}</span>
      <select value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {labeledOptions.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
    </label>
  );
}

interface CheckboxProps {
  label: string;
  checked: Signal<boolean>;
  title?: string;
}

export function Checkbox({ label, checked, title }: CheckboxProps) {
  return (
    <label class="check" title={title}>
      <input
        type="checkbox"
        checked={checked.value}
        onChange={(event) => (checked.value = event.currentTarget.checked)}
      />
      {label}
    </label>
  );
}

export function FileInput({
  label,
  onSelect,
}: {
  label: string;
  onSelect: (file: File) => unknown;
}) {
  const handleChange = (input: HTMLInputElement) => {
    if (input.files?.[0]) onSelect(input.files[0]);
    input.value = ""; // so that selecting the same file again fires the event
  };
  return (
    <label class="button">
      {label}
      <input
        type="file"
        class="visually-hidden"
        onChange={(event) => handleChange(event.currentTarget)}
      />
    </label>
  );
}
