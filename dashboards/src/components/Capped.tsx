import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../lib/format";

interface Props<T> {
  items: T[];
  first: number;
  noun: string;
  children: (item: T) => ComponentChildren;
}

const step = 2000;

/** The first items of what may be very many, and a button for more. */
export function Capped<T>({ items, first, noun, children }: Props<T>) {
  const [shown, setShown] = useState(first);
  const hidden = items.length - shown;
  return (
    <>
      {items.slice(0, shown).map(children)}
      {hidden > 0 && (
        <button class="reveal" onClick={() => setShown(shown + step)}>
          Show {plural(Math.min(hidden, step), `more ${noun}`)}
        </button>
      )}
    </>
  );
}
