import { availableParallelism } from 'node:os';
import { BrazierError } from '../../shared/errors.js';
import { MIB } from '../../shared/settings/units.js';

export type Master =
  | { kind: 'local'; cores: number; maxFailures?: number }
  | { kind: 'local-cluster'; executors: number; cores: number; memory: number }
  | { kind: 'kubernetes'; executors: number; cores: number };

const FORMS = 'Use local[N], local[*] or local-cluster[EXECUTORS,CORES,MB]; in a pod, the operator sets the master.';

export function parseMaster(text: string): Master {
  const compact = text.replaceAll(' ', '');
  const local = /^local(?:\[(\*|[1-9]\d*)(?:,([1-9]\d*))?\])?$/.exec(compact);
  if (local) {
    const cores = local[1] === '*' ? availableParallelism() : Number(local[1] ?? 1);
    return { kind: 'local', cores, maxFailures: local[2] === undefined ? undefined : Number(local[2]) };
  }
  const [executors, cores, megabytes] = /\[(.*)\]/.exec(compact)?.[1].split(',').map(Number) ?? [];
  if (/^local-cluster\[[1-9]\d*,[1-9]\d*,\d+\]$/.test(compact)) {
    return { kind: 'local-cluster', executors, cores, memory: megabytes * MIB };
  }
  // Only the operator writes this form.
  if (/^kubernetes\[\d+,[1-9]\d*\]$/.test(compact)) return { kind: 'kubernetes', executors, cores };
  if (/^(spark:|mesos:|k8s:|yarn)/.test(compact)) {
    const reason = "Brazier's operator takes the place of Standalone, Mesos and YARN";
    throw new BrazierError(
      'INVALID_MASTER',
      `There is no master ${text}: ${reason}. Apply a BrazierApplication, or run brazier submit.`,
    );
  }
  throw new BrazierError('INVALID_MASTER', `"${text}" is not a master. ${FORMS}`);
}
