import { html } from 'hono/html';
import { layout, type View } from '../components/page-frame.js';
import { section, type Html } from '../components/elements.js';
import { table, type Column } from '../components/table.js';

type Entry = [name: string, value: string, ...unknown[]];

const COLUMNS: Column<Entry>[] = [
  { title: 'Name', cell: ([name]) => html`<code class="setting">${name}</code>` },
  { title: 'Value', kind: 'wide', cell: ([, value]) => html`<code>${value}</code>` },
];

export function environmentPage(view: View): Html {
  const { environment, application } = view.store;
  const { settings, runtime, user } = environment;
  const list = (name: string, rows: Entry[]) => table(view, { name, columns: COLUMNS, rows });
  const words = environment.arguments?.map((word, index): Entry => [String(index + 1), word]);
  return layout(view, 'Environment', 'Environment', [
    words && section('Arguments', list('arguments', words)),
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
