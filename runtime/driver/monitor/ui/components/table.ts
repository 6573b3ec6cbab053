import { html } from 'hono/html';
import { formatCount } from '../../../../shared/format.js';
import type { PageRequest } from './page-frame.js';
import { note, type Content, type Html } from './elements.js';

const PAGE_SIZE = 100;

export interface Column<Row> {
  title: string;
  cell(row: Row): Content;
  /** Gives the value by which the column sorts. */
  value?(row: Row): number | string;
  /** A `figure` column holds numbers, and is aligned right. A `wide` column takes the spare room, and wraps. */
  kind?: 'figure' | 'wide';
  /** An optional column is left out while every row's value is 0 or empty. */
  optional?: boolean;
}

interface Table<Row> {
  /** The table's URL parameters begin with this name, so that an order and a page can be linked to. */
  name: string;
  columns: Column<Row>[];
  rows: Row[];
  empty?: string;
  /** With this, a link can lead to one row, as `?NAME.row=KEY#NAME-KEY`. */
  rowKey?(row: Row): string | number;
}

export function numberColumn<Row>(
  title: string,
  value: (row: Row) => number,
  format: (amount: number, row: Row) => Content,
): Column<Row> {
  return { title, value, cell: (row) => format(value(row), row), kind: 'figure' };
}

export function optional<Row>(column: Column<Row>): Column<Row> {
  return { ...column, optional: true };
}

const keyOf = ({ title }: { title: string }) => title.toLowerCase().replaceAll(' ', '-');

function hrefWith({ path, query }: PageRequest, changes: Record<string, string>): string {
  return `${path}?${new URLSearchParams({ ...Object.fromEntries(query), ...changes })}`;
}

function sorted<Row>(rows: Row[], columns: Column<Row>[], order: string): Row[] {
  const valueOf = columns.find((column) => keyOf(column) === order.replace(/^-/, ''))?.value;
  if (!valueOf) return rows;
  const sign = order.startsWith('-') ? -1 : 1;
  const keyed = rows.map((row) => ({ row, key: valueOf(row) }));
  keyed.sort((a, b) => {
    if (a.key < b.key) return -sign;
    return a.key > b.key ? sign : 0;
  });
  return keyed.map(({ row }) => row);
}

function heading<Row>(request: PageRequest, name: string, column: Column<Row>, order: string): Html {
  if (!column.value) return html`<th scope="col" class="${column.kind}">${column.title}</th>`;
  const key = keyOf(column);
  let direction = 'none';
  if (order === key) direction = 'ascending';
  if (order === `-${key}`) direction = 'descending';
  const href = hrefWith(request, {
    [`${name}.sort`]: direction === 'descending' ? key : `-${key}`,
    [`${name}.page`]: '1',
  });
  return html`<th scope="col" class="${column.kind}" aria-sort="${direction}">
    <a id="${name}-sort-${key}" href="${href}" data-in-place>${column.title}</a>
  </th>`;
}

/** A table has a pager above and below. A step from either one leads to the one above, where the new rows begin. */
function pager(request: PageRequest, name: string, page: number, rows: number, place: 'above' | 'below'): Content {
  if (rows <= PAGE_SIZE) return undefined;
  const pages = Math.ceil(rows / PAGE_SIZE);
  const hrefOf = (to: number) => hrefWith(request, { [`${name}.page`]: String(to) });
  const step = (label: string, to: number) =>
    to < 1 || to > pages || to === page
      ? html`<a aria-disabled="true">${label}</a>`
      : html`<a id="${name}-${label}-${place}" href="${hrefOf(to)}" data-in-place data-pager="${name}">${label}</a>`;
  const [first, last] = [(page - 1) * PAGE_SIZE + 1, Math.min(rows, page * PAGE_SIZE)].map(formatCount);
  return html`<nav
    id="${name}-pager-${place}"
    class="pager ${place}"
    aria-label="Pages of ${name}, ${place}"
    tabindex="-1"
  >
    <span>${first}–${last} of ${formatCount(rows)}</span>
    ${step('First', 1)}${step('Previous', page - 1)}${step('Next', page + 1)}${step('Last', pages)}
  </nav>`;
}

/** Gives the page that the request asks for, or else the one with the row that it names. */
function pageOf<Row>({ query }: PageRequest, { name, rowKey }: Table<Row>, ordered: Row[]): number {
  const asked = Math.floor(Number(query.get(`${name}.page`)));
  if (asked >= 1) return Math.min(asked, Math.ceil(ordered.length / PAGE_SIZE));
  const wanted = query.get(`${name}.row`);
  const index = rowKey && wanted ? ordered.findIndex((row) => String(rowKey(row)) === wanted) : 0;
  return Math.floor(Math.max(0, index) / PAGE_SIZE) + 1;
}

export function table<Row>(request: PageRequest, definition: Table<Row>): Content {
  const { name, columns: all, rows, empty, rowKey } = definition;
  if (rows.length === 0) return note(empty ?? 'None.');
  const columns = all.filter((column) => !column.optional || rows.some((row) => column.value!(row)));
  const order = request.query.get(`${name}.sort`) ?? '';
  const ordered = sorted(rows, columns, order);
  const page = pageOf(request, definition, ordered);
  const shown = ordered.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  const cellsOf = (row: Row) => columns.map((column) => html`<td class="${column.kind}">${column.cell(row)}</td>`);
  return html`${pager(request, name, page, rows.length, 'above')}
    <div class="scroll">
      <table data-name="${name}">
        <thead>
          <tr>
            ${columns.map((column) => heading(request, name, column, order))}
          </tr>
        </thead>
        <tbody>
          ${shown.map(
            (row) =>
              html`<tr ${rowKey && html`id="${name}-${rowKey(row)}"`}>
                ${cellsOf(row)}
              </tr>`,
          )}
        </tbody>
      </table>
    </div>
    ${pager(request, name, page, rows.length, 'below')}`;
}
