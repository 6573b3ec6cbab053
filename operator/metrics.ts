import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { PHASES, type BrazierApplication, type ApplicationStatus } from './resources/application.js';

/** The leader reads its gauges from these. A standby has none. */
interface Gauges {
  applications(): BrazierApplication[];
  queueDepth(): number;
}

export class OperatorMetrics {
  readonly registry = new Registry();
  private readonly metricOptions = (name: string, help: string) => ({
    name: `brazier_operator_${name}`,
    help,
    registers: [this.registry],
  });
  private readonly leader = new Gauge(this.metricOptions('leader', 'Whether this process holds the lease.'));
  private readonly memory = new Gauge(this.metricOptions('resident_memory_bytes', 'The memory of this process.'));
  private readonly depth = new Gauge(this.metricOptions('work_queue_depth', 'Objects that wait to be reconciled.'));
  private readonly phases = new Gauge({
    ...this.metricOptions('applications', 'Applications by phase.'),
    labelNames: ['phase'],
  });
  private readonly latency = new Histogram({
    ...this.metricOptions('start_latency_seconds', "From an attempt's admission until its driver runs."),
    buckets: [0.5, 1, 2, 5, 10, 30, 60, 300],
  });
  readonly errors = new Counter(
    this.metricOptions('reconcile_errors_total', 'Reconciliations that failed, conflicts aside.'),
  );
  gauges?: Gauges;

  onStatus(status: ApplicationStatus, before: ApplicationStatus): void {
    const admittedAt = before.phase === 'Starting' && before.attempt?.stalledSince;
    if (admittedAt && status.phase === 'Running') this.latency.observe((Date.now() - Date.parse(admittedAt)) / 1000);
  }

  text(): Promise<string> {
    const { gauges } = this;
    const applications = gauges?.applications() ?? [];
    this.leader.set(gauges ? 1 : 0);
    this.memory.set(process.memoryUsage.rss());
    this.depth.set(gauges?.queueDepth() ?? 0);
    for (const phase of PHASES) {
      this.phases.set({ phase }, applications.filter(({ status }) => status?.phase === phase).length);
    }
    return this.registry.metrics();
  }
}
