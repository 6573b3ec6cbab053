// The operator dials each driver, so a driver needs no permission and a new operator simply dials again.
import { setTimeout as delay } from 'node:timers/promises';
import { z } from 'zod';
import { dial } from '../../runtime/shared/rpc/dial.js';
import { urlOf } from '../../runtime/shared/rpc/link-server.js';
import { OPERATOR_PATH, type DriverReport } from '../../runtime/shared/rpc/operator-messages.js';
import { DRIVER_PORT } from '../../runtime/shared/settings/environment.js';
import type { PodView } from '../pods/view.js';
import type { Demand } from '../life-cycle/situation.js';

const FIRST_REDIAL_MS = 50;
const LONGEST_REDIAL_MS = 1000;
const DIAL_OPTIONS = { format: 'json', maxMessageBytes: 256 * 1024, timeoutMs: 10_000 } as const;
/** A driver runs the user's code, and could report in a loop, so reports are acted on at most this often. */
const REPORT_PAUSE_MS = 100;

const count = z.int().min(0);
const reportSchema = z.object({
  executors: count,
  release: z.array(z.string()),
  finishedTasks: count,
  submittedTasks: count,
});

class DriverLink {
  demand?: Demand;
  private closed = false;
  private disconnect?: () => void;
  private notifyTimer?: NodeJS.Timeout;

  constructor(
    readonly podUid: string,
    private readonly onDemand: () => void,
  ) {}

  async keepDialling(url: string, secret: string): Promise<void> {
    for (let pause = FIRST_REDIAL_MS; !this.closed; pause = Math.min(pause * 1.2, LONGEST_REDIAL_MS)) {
      // The program may not have made its context yet, or may be between two.
      const link = await dial<unknown, never>(url, { ...DIAL_OPTIONS, secret }).catch(() => undefined);
      this.disconnect = () => link?.close();
      if (this.closed) return this.disconnect();
      if (link) await new Promise<void>((ended) => link.listen((message) => this.onReport(message), ended));
      await delay(pause);
    }
  }

  close(): void {
    this.closed = true;
    this.disconnect?.();
  }

  private onReport(message: unknown): void {
    const report: DriverReport | undefined = reportSchema.safeParse(message).data;
    if (!report) return;
    const released = report.release.map(Number).map((id) => [id, this.demand?.released.get(id) ?? Date.now()] as const);
    const progress = `${report.finishedTasks}/${report.submittedTasks}`;
    this.demand = { executors: report.executors, released: new Map(released), progress };
    this.notifyTimer ??= setTimeout(() => {
      this.notifyTimer = undefined;
      this.onDemand();
    }, REPORT_PAUSE_MS);
  }
}

export class DriverLinks {
  private readonly links = new Map<string, DriverLink>();

  constructor(private readonly onDemand: (key: string) => void) {}

  /** Keeps a link to the application's current driver and no other, and returns that driver's latest report. */
  follow(key: string, driver: PodView | undefined, secret: () => string): Demand | undefined {
    if (this.links.get(key)?.podUid !== driver?.uid) this.close(key);
    if (driver?.ip && driver.encrypted !== undefined && !this.links.has(key)) {
      const link = new DriverLink(driver.uid, () => this.onDemand(key));
      this.links.set(key, link);
      void link.keepDialling(urlOf(driver.ip, DRIVER_PORT, driver.encrypted) + OPERATOR_PATH, secret());
    }
    return this.links.get(key)?.demand;
  }

  close(key: string): void {
    this.links.get(key)?.close();
    this.links.delete(key);
  }
}
