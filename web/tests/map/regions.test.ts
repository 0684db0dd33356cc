import { expect, test } from "vitest";
import type { Column } from "../../src/api/types";
import { computeRegions } from "../../src/map/regions";
import { createCategoricalColumn, createItemTable } from "../fixtures";

const GROUP_SIZE = 8;

/** Return the largest regions of a map with one group of items at x = 0, and one at x = 1. */
function computeLargestRegions(fileNames: string[], folders = ["", ""]) {
  const repeat = <T>(values: T[]) => values.flatMap((value) => Array<T>(GROUP_SIZE).fill(value));
  const xy = Float32Array.from(repeat([0, 1]).flatMap((x) => [x, 5]));
  const columns = new Map<string, Column>([
    ["folder", createCategoricalColumn(...repeat(folders))],
  ]);
  const regions = computeRegions(xy, createItemTable(repeat(fileNames)), columns);
  return regions.filter(({ level }) => level === 0);
}

function getNames(regions: { name: string }[]) {
  return regions.map(({ name }) => name);
}

test("a region is at the median of its items", () => {
  expect(computeLargestRegions(["kick.wav", "snare.wav"])).toEqual([
    { name: "kick", x: 0, y: 5, level: 0 },
    { name: "snare", x: 1, y: 5, level: 0 },
  ]);
});

test("a folder is preferred to a word of the file name", () => {
  const regions = computeLargestRegions(["kick.wav", "snare.wav"], ["Low_Drums", "high"]);
  expect(getNames(regions)).toEqual(["low drums", "high"]);
});

test("a word that every item has names no region", () => {
  expect(computeLargestRegions(["sample 1.wav", "sample 2.wav"])).toEqual([]);
});

test("camel case is split into words", () => {
  const regions = computeLargestRegions(["BigKick.wav", "BigSnare.wav"]);
  expect(getNames(regions)).toEqual(["kick", "snare"]);
});

test("a decomposed accent does not split a word", () => {
  const regions = computeLargestRegions(["me\u0301tal.wav", "wood.wav"]);
  expect(getNames(regions)).toEqual(["m\u00e9tal", "wood"]);
});

test("an empty map has no regions", () => {
  expect(computeRegions(new Float32Array(), createItemTable([]), new Map())).toEqual([]);
});
