import { errorOf, type ErrorReport } from '../errors.js';

export interface Answer {
  questionId: number;
  answer?: unknown;
  error?: ErrorReport;
}

/** Matches answers to the questions that were sent over one link. */
export class Questions {
  private nextId = 0;
  private readonly open = new Map<number, { resolve(answer: unknown): void; reject(error: Error): void }>();

  ask(send: (questionId: number) => void): Promise<unknown> {
    const questionId = this.nextId;
    this.nextId++;
    return new Promise((resolve, reject) => {
      this.open.set(questionId, { resolve, reject });
      send(questionId);
    });
  }

  settle({ questionId, answer, error }: Answer): void {
    const asker = this.open.get(questionId);
    this.open.delete(questionId);
    if (error) asker?.reject(errorOf(error));
    else asker?.resolve(answer);
  }

  failAll(error: Error): void {
    for (const asker of this.open.values()) asker.reject(error);
    this.open.clear();
  }
}
