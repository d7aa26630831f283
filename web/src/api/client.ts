import type { paths } from "./schema";
import { token } from "./token";
import type { Schemas } from "./types";

/** `status` is 0 when the server gave no answer. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export function asApiError(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  return new ApiError("page_error", error instanceof Error ? error.message : String(error), 0);
}

type Method = "get" | "post" | "put" | "delete";
type Json<T> = { content: { "application/json": T } };
type Fields<T> = [NonNullable<T>] extends [never] ? unknown : NonNullable<T>;
type PathFor<M extends Method> = { [P in keyof paths]: paths[P][M] extends object ? P : never }[keyof paths];
type Result<O> = O extends { responses: { 200: Json<infer R> } } ? R : never;
type Body<O> = O extends { requestBody: Json<infer B> } ? B : unknown;
type Arguments<O> = O extends { parameters: { path?: infer P; query?: infer Q } }
  ? Fields<P> & Fields<Q> & Body<O> & object
  : never;

const LONG_INTEGER = /[:,[]-?\d{16}/;

/** An id in a run's data may be too long for a double, and must show, and go back, as it is. */
function keepLongIntegers(_: string, value: unknown, context?: { source?: string }): unknown {
  const isLong = Number.isInteger(value) && !Number.isSafeInteger(value);
  const native = JSON as { rawJSON?: (text: string) => unknown };
  return isLong && context?.source && native.rawJSON ? native.rawJSON(context.source) : value;
}

async function send(method: Method, template: string, given: object, signal?: AbortSignal): Promise<unknown> {
  const fields: Record<string, unknown> = { ...given };
  let url = template.replace(/{(\w+)}/g, (_, name: string) => {
    const value = fields[name];
    delete fields[name];
    return encodeURIComponent(String(value));
  });
  const sentToken = token.get();
  const headers: Record<string, string> = { Authorization: `Bearer ${sentToken}` };
  let body: string | undefined;
  if (method === "post" || method === "put") {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(fields);
  } else {
    const query = Object.entries(fields).flatMap(([name, value]) =>
      value == null ? [] : [[name, `${value}`]],
    );
    if (query.length) url += `?${new URLSearchParams(query)}`;
  }

  let response: Response;
  let text: string;
  try {
    response = await fetch(url, { method: method.toUpperCase(), headers, body, signal });
    text = await response.text();
  } catch (error) {
    if (signal?.aborted) throw error;
    throw new ApiError("unreachable", "The Studio is not answering. Check that it is still running.", 0);
  }
  if (response.ok) return JSON.parse(text, LONG_INTEGER.test(text) ? keepLongIntegers : undefined);
  if (response.status === 401 && token.get() === sentToken) token.set("");
  throw refusal(response.status, text);
}

function refusal(status: number, text: string): ApiError {
  try {
    const { error } = JSON.parse(text) as Schemas["Error"];
    return new ApiError(error.code, error.message, status);
  } catch {
    return new ApiError("http_error", `The Studio answered with status ${status}.`, status);
  }
}

function caller<M extends Method>(method: M) {
  return <P extends PathFor<M>>(path: P, fields: Arguments<paths[P][M]>, signal?: AbortSignal) =>
    send(method, path, fields, signal) as Promise<Result<paths[P][M]>>;
}

/** Path, query and body fields go in one object: `api.get("/api/runs/{id}", { id, wait: true })`. */
export const api = { get: caller("get"), post: caller("post"), put: caller("put"), delete: caller("delete") };
