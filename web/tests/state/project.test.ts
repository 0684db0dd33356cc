import { beforeEach, expect, test, vi } from "vitest";
import { createLatestRequestRunner } from "../../src/state/project";
import { createTrackedRows } from "../../src/state/trackedRows";
import { showItems } from "../fixtures";

beforeEach(() => showItems(["a", "b", "c"]));

test("tracked rows refer to the same items after a rebuild", () => {
  const rows = createTrackedRows("test");
  rows.value = [2, 1, 0];
  showItems(["c", "new", "a"]);
  expect(rows.value).toEqual([0, 2]);
});

test("the response to a superseded request is discarded", async () => {
  const onResponse = vi.fn();
  const runRequest = createLatestRequestRunner<string>(onResponse);
  await Promise.all([runRequest(async () => "old"), runRequest(async () => "new")]);
  expect(onResponse.mock.calls).toEqual([["new"]]);
});

test("the response about a replaced view is discarded", async () => {
  const onResponse = vi.fn();
  const request = createLatestRequestRunner<string>(onResponse)(async () => "stale");
  showItems(["d"]);
  await request;
  expect(onResponse).not.toHaveBeenCalled();
});
