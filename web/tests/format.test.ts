import { expect, test } from "vitest";
import { formatCell, formatClockTime, formatCount, formatPercent } from "../src/format";

test.for([
  [0, "0 items"],
  [1, "1 item"],
  [1200, "1,200 items"],
] as const)("formatCount(%d) is %s", ([count, expected]) => {
  expect(formatCount(count, "item")).toBe(expected);
});

test.for([
  [0, "0.0%"],
  [0.1234, "12.3%"],
  [1, "100%"],
] as const)("formatPercent(%d) is %s", ([fraction, expected]) => {
  expect(formatPercent(fraction)).toBe(expected);
});

test.for([
  [0, "0:00"],
  [59.6, "1:00"],
  [754, "12:34"],
  [3605, "1:00:05"],
] as const)("formatClockTime(%d) is %s", ([seconds, expected]) => {
  expect(formatClockTime(seconds)).toBe(expected);
});

test.for([
  ["seconds", 0.25, "250 ms"],
  ["seconds", 2.54, "2.5 s"],
  ["seconds", 90, "1:30"],
  ["pitch", 440, "A4 · 440 Hz"],
  ["pitch", 261.63, "C4 · 262 Hz"],
  ["loudness", -23, "-23.0 LUFS"],
  ["brightness", 2500.4, "2,500 Hz"],
  ["tempo", 120.04, "120 bpm"],
  ["confidence", 0.876, "88%"],
  ["pitch", Number.NaN, ""],
] as const)("the audio cell %s = %d is formatted as %j", ([columnName, value, expected]) => {
  expect(formatCell(columnName, value, true)).toBe(expected);
});

test("a table's column has no unit, even with the name of a descriptor", () => {
  expect(formatCell("pitch", 440, false)).toBe("440");
});

test("a fractional number has four significant digits", () => {
  expect(formatCell("x", 12.34567, false)).toBe("12.35");
});

test("an integer keeps all of its digits", () => {
  expect(formatCell("x", 1234567, false)).toBe("1234567");
});
