import { afterEach, expect, test, vi } from "vitest";
import * as api from "../../src/api/endpoints";
import { ignoreRequestError, isServerUnreachable } from "../../src/api/http";
import type { ErrorCode } from "../../src/api/types";

afterEach(() => {
  vi.unstubAllGlobals();
});

function stubResponse(response: Response) {
  const fetchMock = vi.fn().mockResolvedValue(response);
  vi.stubGlobal("fetch", fetchMock);
  return fetchMock;
}

function stubError(code: ErrorCode, status: number) {
  stubResponse(Response.json({ code, message: "The message.", parameters: [] }, { status }));
}

test("a URL is relative, and omits an undefined parameter", () => {
  expect(api.getAudioUrl(3, 7)).toBe("api/views/3/items/7/audio");
});

test("a URL includes a parameter that is zero", () => {
  expect(api.getAudioUrl(3, 7, 0)).toBe("api/views/3/items/7/audio?part=0");
});

test("a JSON body is sent with its media type", async () => {
  const fetchMock = stubResponse(new Response(null, { status: 204 }));
  await api.saveSelection(3, [1, 2]);
  expect(fetchMock).toHaveBeenCalledWith("api/views/3/selection", {
    method: "post",
    body: '{"rows":[1,2]}',
    headers: { "Content-Type": "application/json" },
  });
});

test("an error response is thrown with its code and message", async () => {
  stubError("job_running", 409);
  await expect(api.startBuild()).rejects.toMatchObject({
    code: "job_running",
    message: "The message.",
  });
});

test.for([
  ["forbidden", 403, true],
  ["not_found", 404, false],
] as const)("after %s (%d), isServerUnreachable is %s", async ([code, status, expected]) => {
  stubError(code, status);
  await api.fetchProjectState().catch(ignoreRequestError);
  expect(isServerUnreachable.value).toBe(expected);
});

test("a network failure marks the server as unreachable", async () => {
  isServerUnreachable.value = false;
  vi.stubGlobal("fetch", vi.fn().mockRejectedValue(new TypeError()));
  await api.fetchProjectState().catch(ignoreRequestError);
  expect(isServerUnreachable.value).toBe(true);
});

test("ignoreRequestError rethrows other errors", () => {
  expect(() => ignoreRequestError(new TypeError())).toThrow(TypeError);
});
