import { useEffect, useState } from "preact/hooks";
import { type ApiError, asApiError, readJson, urlOf } from "./api";
import type { Params } from "./router";
import { Store, useStore } from "./store";
import type { List, ListMetadata } from "./types";

/** Loading while it has neither member. */
export interface Query<T> {
  data?: T;
  error?: ApiError;
}

const refreshes = new Store(0);

/** Asks every query on the page again. Each keeps its old answer until the new one comes. */
export function refresh(): void {
  refreshes.set(refreshes.value + 1);
}

export function useQuery<T>(path: string, params: Params = {}): Query<T> {
  const url = urlOf(path, params);
  const round = useStore(refreshes);
  const [answer, setAnswer] = useState<Query<T> & { url?: string }>({});
  useEffect(() => {
    const request = new AbortController();
    readJson<T>(url, request.signal).then(
      (data) => setAnswer({ url, data }),
      (error: unknown) => {
        if (!request.signal.aborted) setAnswer({ url, error: asApiError(error) });
      },
    );
    return () => request.abort();
  }, [url, round]);
  return answer.url === url ? answer : {};
}

export interface Pages<T> extends Query<T[]> {
  /** The first page's. */
  metadata?: ListMetadata;
  /** Appends the next page. Absent after the last. */
  more?: () => void;
}

/** A list that grows a page at a time. */
export function usePages<T>(path: string, params: Params): Pages<T> {
  const first = useQuery<List<T>>(path, params);
  const [later, setLater] = useState<{ after?: List<T>; pages: List<T>[]; error?: ApiError }>({ pages: [] });
  if (!first.data) return { error: first.error };

  const after = first.data;
  const { pages, error } = later.after === after ? later : { pages: [], error: undefined };
  const next = (pages.at(-1) ?? after).metadata.continue;
  const more = () => {
    readJson<List<T>>(urlOf(path, { ...params, continue: next })).then(
      (page) => setLater({ after, pages: [...pages, page] }),
      (failure: unknown) => setLater({ after, pages, error: asApiError(failure) }),
    );
  };
  const data = [after, ...pages].flatMap((page) => page.items);
  return { data, metadata: after.metadata, error, more: next ? more : undefined };
}
