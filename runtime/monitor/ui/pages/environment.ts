import { html } from 'hono/html';
import { layout, type View } from '../layout.js';
import { section, type Html } from '../parts.js';
import { table, type Column } from '../table.js';

type Entry = [name: string, value: string, ...unknown[]];

const COLUMNS: Column<Entry>[] = [
  { title: 'Name', cell: ([name]) => html`<code class="setting">${name}</code>` },
  { title: 'Value', kind: 'wide', cell: ([, value]) => html`<code>${value}</code>` },
];

export function environmentPage(view: View): Html {
  const { environment, application } = view.store;
  const { settings, runtime, user } = environment;
  const list = (name: string, rows: Entry[]) => table(view, { name, columns: COLUMNS, rows });
  return layout(view, 'Environment', 'Environment', [
    section(
      'Settings',
      list(
        'settings',
        settings.filter(([, , isDefault]) => !isDefault),
      ),
    ),
    section('Runtime', list('runtime', [['application.id', application.applicationId], ['user', user], ...runtime])),
    section(
      'Settings at their defaults',
      list(
        'defaults',
        settings.filter(([, , isDefault]) => isDefault),
      ),
    ),
  ]);
}
