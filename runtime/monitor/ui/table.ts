import { html } from 'hono/html';
import { formatCount } from '../../format.js';
import type { PageRequest } from './layout.js';
import { note, type Content, type Html } from './parts.js';

const PAGE_SIZE = 100;

export interface Column<Row> {
  title: string;
  cell(row: Row): Content;
  /** What it sorts by. */
  value?(row: Row): number | string;
  /** A `figure` is aligned right. A `wide` column takes the spare room, and wraps. */
  kind?: 'figure' | 'wide';
  /** It is left out while every row's value is 0 or empty. */
  optional?: boolean;
}

export interface Table<Row> {
  /** Begins the names of its parameters in the URL, so that an order and a page can be linked to. */
  name: string;
  columns: Column<Row>[];
  rows: Row[];
  empty?: string;
}

export function figure<Row>(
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
  return keyed.sort((a, b) => (a.key < b.key ? -sign : a.key > b.key ? sign : 0)).map(({ row }) => row);
}

function heading<Row>(request: PageRequest, name: string, column: Column<Row>, order: string): Html {
  if (!column.value) return html`<th scope="col" class="${column.kind}">${column.title}</th>`;
  const key = keyOf(column);
  const direction = order === key ? 'ascending' : order === `-${key}` ? 'descending' : 'none';
  const href = hrefWith(request, {
    [`${name}.sort`]: direction === 'descending' ? key : `-${key}`,
    [`${name}.page`]: '1',
  });
  return html`<th scope="col" class="${column.kind}" aria-sort="${direction}">
    <a href="${href}" data-in-place>${column.title}</a>
  </th>`;
}

function pager(request: PageRequest, name: string, page: number, rows: number): Content {
  if (rows <= PAGE_SIZE) return undefined;
  const pages = Math.ceil(rows / PAGE_SIZE);
  const step = (label: string, to: number) =>
    to < 1 || to > pages || to === page
      ? html`<a aria-disabled="true">${label}</a>`
      : html`<a href="${hrefWith(request, { [`${name}.page`]: String(to) })}" data-in-place>${label}</a>`;
  const [first, last] = [(page - 1) * PAGE_SIZE + 1, Math.min(rows, page * PAGE_SIZE)].map(formatCount);
  return html`<nav class="pager" aria-label="Pages of ${name}">
    <span>${first}–${last} of ${formatCount(rows)}</span>
    ${step('First', 1)}${step('Previous', page - 1)}${step('Next', page + 1)}${step('Last', pages)}
  </nav>`;
}

export function table<Row>(request: PageRequest, { name, columns: all, rows, empty }: Table<Row>): Content {
  if (rows.length === 0) return note(empty ?? 'None.');
  const columns = all.filter((column) => !column.optional || rows.some((row) => column.value!(row)));
  const order = request.query.get(`${name}.sort`) ?? '';
  const asked = Math.floor(Number(request.query.get(`${name}.page`))) || 1;
  const page = Math.max(1, Math.min(asked, Math.ceil(rows.length / PAGE_SIZE)));
  const shown = sorted(rows, columns, order).slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  const cellsOf = (row: Row) => columns.map((column) => html`<td class="${column.kind}">${column.cell(row)}</td>`);
  return html`<div class="scroll">
      <table data-name="${name}">
        <thead>
          <tr>
            ${columns.map((column) => heading(request, name, column, order))}
          </tr>
        </thead>
        <tbody>
          ${shown.map(
            (row) =>
              html`<tr>
                ${cellsOf(row)}
              </tr>`,
          )}
        </tbody>
      </table>
    </div>
    ${pager(request, name, page, rows.length)}`;
}
