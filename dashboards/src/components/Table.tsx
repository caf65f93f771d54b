import type { ComponentChildren } from "preact";
import { count } from "../lib/format";
import type { Pages } from "../lib/queries";
import { go } from "../lib/router";
import { Failure, Loaded } from "./States";

export interface Column<T> {
  title: string;
  cell: (row: T) => ComponentChildren;
  /** Class names of tables.css, such as "number" or "wide". */
  style?: string;
}

interface TableProps<T> {
  columns: Column<T>[];
  /** Where a click on a row, or Enter, leads. */
  link?: (row: T) => string;
}

function opener(link: string) {
  return {
    tabIndex: 0,
    "data-row": true,
    onClick: (event: MouseEvent) => {
      const onControl = event.target instanceof Element && event.target.closest("a, button");
      if (!onControl && getSelection()?.type !== "Range") go(link);
    },
    onKeyDown: (event: KeyboardEvent) => {
      if (event.key !== "Enter" || event.target !== event.currentTarget) return;
      event.preventDefault();
      go(link);
    },
  };
}

export function Table<T>({ columns, rows, link }: TableProps<T> & { rows: T[] }) {
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th class={column.style}>{column.title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row} {...(link && opener(link(row)))}>
              {columns.map((column) => (
                <td class={column.style} data-title={column.title}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function More<T>({ pages }: { pages: Pages<T> }) {
  if (pages.error) return <Failure error={pages.error} />;
  if (!pages.more) return null;
  return (
    <div class="more">
      <span class="muted">{count(pages.data?.length ?? 0)} shown</span>
      <button onClick={pages.more}>Show more</button>
    </div>
  );
}

export function PagedTable<T>({
  pages,
  empty,
  ...table
}: TableProps<T> & { pages: Pages<T>; empty: ComponentChildren }) {
  return (
    <Loaded query={pages}>
      {(rows) => (
        <>
          {rows.length ? <Table rows={rows} {...table} /> : !pages.more && empty}
          <More pages={pages} />
        </>
      )}
    </Loaded>
  );
}
