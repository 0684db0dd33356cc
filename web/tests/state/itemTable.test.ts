import { describe, expect, test } from "vitest";
import { createCategoricalColumn, createItemTable, createNumericColumn } from "../fixtures";

describe("whole files", () => {
  const itemTable = createItemTable(["kits/808/kick.wav", "Café.wav"]);

  test("the base name follows the last slash", () => {
    expect([0, 1].map((row) => itemTable.getBaseName(row))).toEqual(["kick.wav", "Café.wav"]);
  });

  test("the directory precedes the last slash", () => {
    expect([0, 1].map((row) => itemTable.getDirectory(row))).toEqual(["kits/808", ""]);
  });

  test("searchable names have no case or diacritics", () => {
    expect(itemTable.searchableNames[1]).toBe("cafe.wav");
  });

  test("findRows keeps the order of the names and omits unknown ones", () => {
    expect(itemTable.findRows(["Café.wav", "deleted.wav", "kits/808/kick.wav"])).toEqual([1, 0]);
  });
});

describe("slices", () => {
  const itemTable = createItemTable([], {
    sliced: true,
    count: 2,
    columns: {
      file: createCategoricalColumn("loops/a.wav", "loops/a.wav"),
      start: createNumericColumn(0, 0.1),
      seconds: createNumericColumn(0.1, 0.2),
    },
  });

  test("the name has the time span, rounded to milliseconds", () => {
    expect(itemTable.getName(1)).toBe("loops/a.wav#t=0.1,0.3");
  });

  test("a slice is found by its name", () => {
    expect(itemTable.findRows(["loops/a.wav#t=0,0.1"])).toEqual([0]);
  });
});

test("the id of a table's row is not split at a slash", () => {
  expect(createItemTable(["AC/DC"], { audio: false }).getBaseName(0)).toBe("AC/DC");
});
