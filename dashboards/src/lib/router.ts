import { Store, useStore } from "./store";

// A view is the URL's fragment, "#/screen?name=value". So the server has one page, and works under any path prefix.

export type Params = Record<string, string | undefined>;

export interface Route {
  screen: string;
  params: Params;
}

function parse(fragment: string): Route {
  const [, path = "", query = ""] = /^#?\/?([^?]*)\??(.*)$/s.exec(fragment) ?? [];
  // Alerts link to "#/violations/ID".
  const [screen = "", violation] = path.split("/");
  return { screen: screen || "overview", params: { violation, ...Object.fromEntries(new URLSearchParams(query)) } };
}

export const route = new Store(parse(location.hash));

export function followLocation(): void {
  route.set(parse(location.hash));
}

export function useParams(): Params {
  return useStore(route).params;
}

/** "?name=value", or "" if no value is set. */
export function toQuery(params: Params): string {
  const set = Object.entries(params).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return set.length ? `?${new URLSearchParams(set).toString()}` : "";
}

export function pick(params: Params, names: readonly string[]): Params {
  return Object.fromEntries(names.map((name) => [name, params[name]]));
}

/** The period and cluster, which hold from one screen to the next. */
export function scopeOf(params: Params): Params {
  return pick(params, ["since", "until", "cluster"]);
}

/** Another screen, in the present scope. */
export function linkTo(screen: string, params: Params = {}): string {
  return `#/${screen}${toQuery({ ...scopeOf(route.value.params), ...params })}`;
}

/** The present view, with some parameters changed. */
export function linkWith(changes: Params): string {
  return linkTo(route.value.screen, { ...route.value.params, ...changes });
}

export function go(link: string): void {
  location.hash = link;
  followLocation();
}

export function setParams(changes: Params): void {
  go(linkWith(changes));
}
