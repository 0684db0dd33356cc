/** An HTTP client whose paths, parameters, bodies and responses are typed by the schema. */
import { signal } from "@preact/signals";
import { type Unpacked, unpackMessage } from "./binary";
import type { paths } from "./schema";
import type { ErrorCode, ErrorResponse } from "./types";

const JSON_MEDIA_TYPE = "application/json";
const PACKED_MEDIA_TYPE = "application/vnd.sonomap.packed";
const UPLOAD_MEDIA_TYPE = "application/octet-stream";

type Method = "get" | "post";
type PathsWithMethod<M extends Method> = {
  [Path in keyof paths]: paths[Path][M] extends undefined ? never : Path;
}[keyof paths];

type BodyOption<Operation> = Operation extends { requestBody: { content: infer Content } }
  ? { body: Content extends { [JSON_MEDIA_TYPE]: infer Model } ? Model : Blob }
  : { body?: never };

/** The `path` and `query` parameters of an operation, and its `body`. */
type RequestOptions<Operation> = Operation extends { parameters: infer Parameters }
  ? Parameters & BodyOption<Operation>
  : never;

type ResponseData<Operation> = Operation extends { responses: { 200: { content: infer Content } } }
  ? Unpacked<Content[keyof Content]>
  : undefined;

interface UntypedOptions {
  path?: Record<string, number>;
  query?: Record<string, string | number | null | undefined>;
  body?: object;
}

export const isServerUnreachable = signal(false);

/** A failed request. Its `message` is written for the user, and its `code` for the program. */
export class RequestError extends Error {
  constructor(
    readonly code: ErrorCode | "unreachable",
    message: string,
  ) {
    super(message);
  }
}

/** Discard the failure of a request that the user did not ask for. Rethrow any other error. */
export function ignoreRequestError(error: unknown) {
  if (!(error instanceof RequestError)) throw error;
}

/** Return the URL of a GET operation, for an element that loads it. */
export function getUrl<Path extends PathsWithMethod<"get">>(
  template: Path,
  options: RequestOptions<paths[Path]["get"]>,
): string {
  return formatUrl(template, options as UntypedOptions);
}

/** Send a request and return the undecoded response. Throw a `RequestError` if it fails. */
export async function sendRequest<M extends Method, Path extends PathsWithMethod<M>>(
  method: M,
  template: Path,
  options: RequestOptions<paths[Path][M]>,
): Promise<Response> {
  const untypedOptions = options as UntypedOptions;
  const init = { method, ...encodeBody(untypedOptions.body) };
  let response: Response;
  try {
    response = await fetch(formatUrl(template, untypedOptions), init);
  } catch {
    isServerUnreachable.value = true;
    throw new RequestError("unreachable", "sonomap is not running.");
  }
  const error: ErrorResponse | null = response.ok ? null : await response.json();
  // A new server on the same port rejects this page's token.
  isServerUnreachable.value = error?.code === "forbidden";
  if (error) throw new RequestError(error.code, error.message);
  return response;
}

/** Send a request and decode its JSON or binary response. */
export async function fetchData<M extends Method, Path extends PathsWithMethod<M>>(
  method: M,
  template: Path,
  options: RequestOptions<paths[Path][M]>,
): Promise<ResponseData<paths[Path][M]>> {
  return decodeBody(await sendRequest(method, template, options));
}

/** The URL is relative, because the page's own URL starts with the access token. */
function formatUrl(template: string, { path = {}, query = {} }: UntypedOptions): string {
  const url = template.slice(1).replace(/\{(\w+)\}/g, (_, name) => String(path[name]));
  const searchParameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== null) searchParameters.set(name, String(value));
  }
  return searchParameters.size ? `${url}?${searchParameters}` : url;
}

function encodeBody(body: object | undefined): RequestInit {
  if (!body) return {};
  if (body instanceof Blob) return { body, headers: { "Content-Type": UPLOAD_MEDIA_TYPE } };
  return { body: JSON.stringify(body), headers: { "Content-Type": JSON_MEDIA_TYPE } };
}

async function decodeBody<T>(response: Response): Promise<T> {
  if (response.status === 204) return undefined as T;
  const isPacked = response.headers.get("Content-Type") === PACKED_MEDIA_TYPE;
  return isPacked ? unpackMessage<T>(await response.arrayBuffer()) : response.json();
}
