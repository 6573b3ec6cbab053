import { APPLICATIONS } from '../../operator/resources/kinds.js';
import type { BrazierApplication } from '../../operator/resources/application.js';
import { getApplication, withCluster, type ClusterOptions } from './cluster.js';

export interface StatusOptions extends ClusterOptions {
  json?: boolean;
}

type Row = (string | number | undefined)[];

export function status(name: string | undefined, options: StatusOptions): Promise<void> {
  return withCluster(options, async (cluster) => {
    if (name !== undefined) {
      const application = await getApplication(cluster, name);
      return console.log(options.json ? JSON.stringify(summaryOf(application), null, 2) : describe(application));
    }
    const { items } = await cluster.client.list(APPLICATIONS, { namespace: cluster.namespace });
    if (options.json) console.log(JSON.stringify(items.map(summaryOf), null, 2));
    else console.log(items.length > 0 ? list(items) : `There is no application in the namespace ${cluster.namespace}.`);
  });
}

function summaryOf({ metadata, status }: BrazierApplication): object {
  return { name: metadata.name, namespace: metadata.namespace, ...status };
}

function describe({ metadata, status = {} }: BrazierApplication): string {
  const rows: Row[] = [
    ['Name:', metadata.name],
    ['Namespace:', metadata.namespace],
    ['Phase:', status.phase ?? 'not yet seen by an operator'],
    ['Reason:', status.reason],
    ['Attempts:', status.attempts],
    ['Driver:', status.driverPod],
    ['Encrypted:', status.conditions?.find(({ type }) => type === 'Encrypted')?.status],
    ['Executors:', status.executors],
    ['Tasks:', status.progress],
    ['Started:', status.startedAt],
    ['Next attempt:', status.retryAt],
    ['Finished:', status.finishedAt],
    ['Message:', status.message],
  ];
  return table(rows.filter(([, value]) => value !== undefined && value !== ''));
}

function list(applications: BrazierApplication[]): string {
  const rows = applications.map(({ metadata, status = {} }) => {
    return [metadata.name, status.phase, status.executors, status.progress, metadata.creationTimestamp, status.reason];
  });
  return table([['NAME', 'PHASE', 'EXECUTORS', 'TASKS', 'CREATED', 'REASON'], ...rows]);
}

function table(rows: Row[]): string {
  const cells = rows.map((row) => row.map((cell) => String(cell ?? '')));
  const widths = cells[0].map((_, column) => cells.reduce((width, row) => Math.max(width, row[column].length), 0));
  const lines = cells.map((row) => row.map((cell, column) => cell.padEnd(widths[column])).join('  '));
  return lines.map((line) => line.trimEnd()).join('\n');
}
