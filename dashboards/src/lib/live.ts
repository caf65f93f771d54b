import { useEffect, useState } from "preact/hooks";
import { asApiError, readJson, urlOf } from "./api";
import type { Pages } from "./queries";
import type { Params } from "./router";
import type { List } from "./types";

const pollMilliseconds = 1000;
export const liveRows = 200;

/** `known`, with what was stored since. If that is more than a page, the newest page. */
async function catchUp<T>(url: string, known: List<T> | undefined, signal: AbortSignal): Promise<List<T>> {
  if (known) {
    const { items, metadata } = await readJson<List<T>>(`${url}&after=${known.metadata.latest ?? ""}`, signal);
    if (!metadata.continue) return { items: [...items.toReversed(), ...known.items].slice(0, liveRows), metadata };
  }
  return readJson<List<T>>(url, signal);
}

/** The latest items of a list, kept up to date. It outlasts a restart of the server. */
export function useLive<T>(path: string, params: Params): Pages<T> {
  const url = urlOf(path, { ...params, limit: String(liveRows) });
  const [state, setState] = useState<Pages<T> & { url?: string }>({});
  useEffect(() => {
    const polling = new AbortController();
    let timer: number | undefined;
    const poll = async (known?: List<T>) => {
      let [list, error]: [List<T>?, Pages<T>["error"]?] = [known];
      try {
        if (!document.hidden || !known) list = await catchUp(url, known, polling.signal);
      } catch (failure) {
        error = asApiError(failure);
      }
      if (polling.signal.aborted) return;
      setState({ url, data: list?.items, metadata: list?.metadata, error });
      if (error?.status !== 400) timer = setTimeout(() => void poll(list), pollMilliseconds);
    };
    void poll();
    return () => {
      polling.abort();
      clearTimeout(timer);
    };
  }, [url]);
  return state.url === url ? state : {};
}
