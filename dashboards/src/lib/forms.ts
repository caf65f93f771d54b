import type { TargetedSubmitEvent } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Params } from "./router";

/** A submitted form's trimmed values by name. The browser is kept from sending them anywhere. */
export function formValues(event: TargetedSubmitEvent<HTMLFormElement>): Params {
  event.preventDefault();
  const entries = [...new FormData(event.currentTarget)];
  return Object.fromEntries(entries.map(([name, value]) => [name, (value as string).trim()]));
}

/** The `autofocus` attribute works only once in a page's life. */
export function useAutofocus<T extends HTMLElement>() {
  const element = useRef<T>(null);
  useLayoutEffect(() => element.current?.focus(), []);
  return element;
}
