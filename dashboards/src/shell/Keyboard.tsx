import { Dialog } from "../components/Dialog";
import { refresh } from "../lib/queries";
import { go, linkTo } from "../lib/router";
import { Store, useStore } from "../lib/store";
import { toggleTheme } from "../lib/theme";
import { firstScreen, sections } from "./screens";

export const helpIsOpen = new Store(false);

function moveFocus(by: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>("main [data-row]")];
  const current = rows.findIndex((row) => row.contains(document.activeElement));
  rows[current < 0 ? 0 : current + by]?.focus();
}

const shortcuts = new Map<string, [string, () => void]>([
  ["j", ["Next row; Enter opens it", () => moveFocus(1)]],
  ["k", ["Previous row", () => moveFocus(-1)]],
  ["/", ["Filter", () => document.querySelector<HTMLElement>(".filters input")?.focus()]],
  ["r", ["Refresh", refresh]],
  ["t", ["Light or dark theme", toggleTheme]],
  ["?", ["This list", () => helpIsOpen.set(true)]],
]);

let previousKey = "";

export function onKeyDown(event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target instanceof HTMLElement && event.target.matches("input:not([type=checkbox]), select, textarea")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const section = previousKey === "g" && sections.find(({ key }) => key === event.key);
  const act = section ? () => go(linkTo(firstScreen(section))) : shortcuts.get(event.key)?.[1];
  previousKey = event.key;
  if (!act) return;
  event.preventDefault();
  act();
}

export function KeyboardHelp() {
  if (!useStore(helpIsOpen)) return null;
  const entries = [
    ...[...shortcuts].map(([key, [meaning]]) => [key, meaning]),
    ["Esc", "Close, or leave a filter"],
    ...sections.map(({ key, label }) => [`g ${key}`, label]),
  ];
  return (
    <Dialog title="Keyboard" onClose={() => helpIsOpen.set(false)}>
      <dl class="facts">
        {entries.map(([keys, meaning]) => (
          <>
            <dt>
              <kbd>{keys}</kbd>
            </dt>
            <dd>{meaning}</dd>
          </>
        ))}
      </dl>
    </Dialog>
  );
}
