/** Converts the text of a form's fields to the values of a request. */
import type { OptionDescription } from "../api/types";

/** The part of an option's description that a field needs. */
export type OptionField<Name extends string = string> = { name: Name } & Pick<
  OptionDescription,
  "label" | "type"
> &
  Partial<Pick<OptionDescription, "help" | "metavar" | "default" | "choices">>;

/** The text of each field, by option name. A boolean is "true" or "false". */
export type OptionTexts = Record<string, string>;

type OptionValue = string | number | boolean | string[];

export function isNumericOption({ type }: OptionField): boolean {
  return type === "integer" || type === "number";
}

/** Return the default, or else the option's syntax. */
export function getPlaceholder(field: OptionField): string {
  return String(field.default ?? field.metavar ?? "");
}

/** An empty field is omitted, so that its option keeps its value. The server validates the rest. */
export function parseOptions<Request>(fields: OptionField[], texts: OptionTexts): Request {
  const entries = fields
    .filter(({ name }) => texts[name])
    .map((field) => [field.name, parseOption(field, texts[field.name])]);
  return Object.fromEntries(entries);
}

function parseOption(field: OptionField, text: string): OptionValue {
  if (isNumericOption(field)) return Number(text);
  if (field.type === "boolean") return text === "true";
  // The text is one element, because a file pattern or a column name may contain a comma.
  return field.type === "string_list" ? [text] : text;
}
