import { expect, test } from "vitest";
import { getPlaceholder, type OptionField, parseOptions } from "../../src/state/optionValues";

function createField(overrides: Partial<OptionField>): OptionField {
  return { name: "option", label: "Option", type: "string", ...overrides };
}

test.for([
  { type: "integer", text: "0", expected: 0 },
  { type: "number", text: "0.5", expected: 0.5 },
  { type: "string", text: "12", expected: "12" },
  { type: "boolean", text: "false", expected: false },
  { type: "string_list", text: "a, b", expected: ["a, b"] },
] as const)("the $type text $text is parsed as $expected", ({ type, text, expected }) => {
  expect(parseOptions([createField({ type })], { option: text })).toEqual({ option: expected });
});

test("an empty field is omitted", () => {
  expect(parseOptions([createField({})], { option: "" })).toStrictEqual({});
});

test.for([
  { field: createField({ type: "integer", default: 0, metavar: "N" }), expected: "0" },
  { field: createField({}), expected: "" },
  { field: createField({ default: null, metavar: "PATTERN" }), expected: "PATTERN" },
])("the placeholder is $expected", ({ field, expected }) => {
  expect(getPlaceholder(field)).toBe(expected);
});
