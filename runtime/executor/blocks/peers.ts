import { reportOf } from '../../shared/errors.js';
import type { ExecutorAddress } from '../../shared/plan/stage.js';
import { dial } from '../../shared/rpc/dial.js';
import type { Link } from '../../shared/rpc/link.js';
import { LinkServer } from '../../shared/rpc/link-server.js';
import { Questions, type Answer } from '../../shared/rpc/questions.js';
import type { BlockPiece } from './block-manager.js';

const PEER_PATH = '/blocks';

/** Executors call these methods on each other. */
interface PeerServices {
  readOverflow(key: string, start: number, end: number): Promise<Uint8Array>;
  readBlockPiece(blockId: string, index: number): BlockPiece;
}

interface Question {
  questionId: number;
  method: keyof PeerServices;
  args: unknown[];
}

interface Connection {
  link: Link<Answer, Question>;
  questions: Questions;
}

/** Connects an executor to the other executors, its peers. */
export class Peers {
  private readonly server: LinkServer;
  private readonly connections = new Map<string, Promise<Connection>>();

  constructor(
    private readonly secret: string,
    private readonly timeoutMs: number,
  ) {
    this.server = new LinkServer(secret);
  }

  /** Resolves to the URL that peers dial. */
  async listen(host: string): Promise<string> {
    return (await this.server.listen(host)) + PEER_PATH;
  }

  serve(services: PeerServices): void {
    this.server.route<Question, Answer>(PEER_PATH, 'v8', (link) => {
      const answer = async ({ questionId, method, args }: Question) => {
        try {
          link.send({ questionId, answer: await Reflect.apply(services[method], services, args) });
        } catch (error) {
          link.send({ questionId, error: reportOf(error) });
        }
      };
      link.listen(answer, () => {});
    });
  }

  readOverflow(holder: ExecutorAddress, ...args: Parameters<PeerServices['readOverflow']>): Promise<Uint8Array> {
    return this.ask(holder, 'readOverflow', args) as Promise<Uint8Array>;
  }

  readBlockPiece(holder: ExecutorAddress, blockId: string, index: number): Promise<BlockPiece> {
    return this.ask(holder, 'readBlockPiece', [blockId, index]) as Promise<BlockPiece>;
  }

  private async ask({ url }: ExecutorAddress, method: keyof PeerServices, args: unknown[]): Promise<unknown> {
    if (!this.connections.has(url!)) this.connections.set(url!, this.connect(url!));
    const { link, questions } = await this.connections.get(url!)!;
    const timeout = setTimeout(() => link.close(), this.timeoutMs);
    try {
      return await questions.ask((questionId) => link.send({ questionId, method, args }));
    } finally {
      clearTimeout(timeout);
    }
  }

  private async connect(url: string): Promise<Connection> {
    const questions = new Questions();
    const closed = () => {
      this.connections.delete(url);
      questions.failAll(new Error(`The executor at ${url} does not answer.`));
    };
    try {
      const link = await dial<Answer, Question>(url, { secret: this.secret, format: 'v8', timeoutMs: this.timeoutMs });
      link.listen((answer) => questions.settle(answer), closed);
      return { link, questions };
    } catch (error) {
      closed();
      throw error;
    }
  }
}
