import { type Params, toQuery } from "./router";
import { readToken, readTokenRefused } from "./session";

export class ApiError extends Error {
  /** `status` is 0 if no answer came. */
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }

  get refusesToken(): boolean {
    return this.status === 401 || this.status === 403;
  }
}

export function asApiError(error: unknown): ApiError {
  return error instanceof ApiError ? error : new ApiError(0, "Check that kubewitness serve is still running.");
}

async function send(url: string, token: string, init: RequestInit): Promise<Response> {
  if (!/^[ -~]*$/.test(token)) throw new ApiError(401, "a token holds only ASCII characters");
  const response = await fetch(`api/v1/${url}`, {
    ...init,
    cache: "no-store",
    headers: { Authorization: `Bearer ${token}`, ...(init.body ? { "Content-Type": "application/json" } : {}) },
  });
  if (response.ok) return response;
  // A proxy in between does not answer with a Status object.
  const status = (await response.json().catch(() => ({}))) as { message?: string };
  throw new ApiError(response.status, status.message ?? `The server answered ${response.status}.`);
}

export function urlOf(path: string, params: Params = {}): string {
  return path + toQuery(params);
}

/** GETs a URL below /api/v1. A refused token leads back to the sign-in form. */
async function read(url: string, signal?: AbortSignal): Promise<Response> {
  try {
    return await send(url, readToken.value, { signal });
  } catch (error) {
    if (asApiError(error).refusesToken) readTokenRefused.set(true);
    throw error;
  }
}

export async function readJson<T>(url: string, signal?: AbortSignal): Promise<T> {
  return (await (await read(url, signal)).json()) as T;
}

/** A link cannot carry the token, so the file is fetched and then handed to the browser. */
export async function download(url: string, fileName: string): Promise<void> {
  const file = new Blob([await (await read(url)).blob()], { type: "application/octet-stream" });
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: fileName });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function post(url: string, token: string, body: object): Promise<void> {
  await send(url, token, { method: "POST", body: JSON.stringify(body) });
}
