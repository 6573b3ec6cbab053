/** This says how far a pod's log has been printed, so that a broken stream resumes with no line lost or repeated. */
export class LogPosition {
  private latest = '';
  private linesAtLatest = 0;
  private replay: { until: string; linesAtEnd: number } | undefined;

  /** Returns the `sinceTime` of the next request. Kubernetes rounds it down to a second, so it sends some lines again. */
  resume(): string | undefined {
    if (this.latest === '') return undefined;
    this.replay = { until: this.latest, linesAtEnd: this.linesAtLatest };
    return this.latest;
  }

  /** Takes a line with its timestamp, and gives its text unless it has been seen. */
  advance(line: string): string | undefined {
    const [, time, text] = /^(\d{4}-\S+) (.*)$/s.exec(line) ?? [];
    if (time === undefined) return line;
    if (this.isReplayed(time)) return undefined;
    this.replay = undefined;
    if (time > this.latest) {
      this.latest = time;
      this.linesAtLatest = 0;
    }
    if (time === this.latest) this.linesAtLatest++;
    return text;
  }

  private isReplayed(time: string): boolean {
    if (!this.replay) return false;
    if (time !== this.replay.until) return time < this.replay.until;
    this.replay.linesAtEnd--;
    return this.replay.linesAtEnd >= 0;
  }
}
