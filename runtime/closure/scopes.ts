import { Session, type Runtime } from 'node:inspector';
import { BrazierError } from '../errors.js';

const HANDOVER = '__brazierHandover';
const GROUP = 'brazier-capture';

const handover: { value?: unknown } = {};
let connection: { session: Session; handoverId: string } | undefined;

// The callbacks of a session within the process are synchronous.
function post<T>(session: Session, method: string, params: object): T {
  let outcome: { error: Error | null; result?: object } | undefined;
  session.post(method, params, (error, result) => (outcome = { error, result }));
  if (outcome?.error) throw outcome.error;
  return outcome?.result as T;
}

function connect(): { session: Session; handoverId: string } {
  const session = new Session();
  session.connect();
  Reflect.set(globalThis, HANDOVER, handover);
  const { result } = post<Runtime.EvaluateReturnType>(session, 'Runtime.evaluate', { expression: HANDOVER });
  Reflect.deleteProperty(globalThis, HANDOVER);
  return { session, handoverId: result.objectId! };
}

/** The variables that a function can see, innermost scope first. */
export function scopesOf(f: object): Record<string, unknown>[] {
  const { session, handoverId: objectId } = (connection ??= connect());
  const callOnHandover = (functionDeclaration: string, ...args: object[]) =>
    post<Runtime.CallFunctionOnReturnType>(session, 'Runtime.callFunctionOn', {
      objectId,
      functionDeclaration,
      arguments: args,
      objectGroup: GROUP,
    }).result;
  try {
    handover.value = f;
    const remote = callOnHandover('function () { return this.value; }');
    const { internalProperties } = post<Runtime.GetPropertiesReturnType>(session, 'Runtime.getProperties', {
      objectId: remote.objectId,
      ownProperties: true,
    });
    const scopes = internalProperties?.find(({ name }) => name === '[[Scopes]]')?.value;
    if (!scopes)
      throw new BrazierError('UNSUPPORTED_NODE', `Node ${process.version} does not show closures' variables.`);
    callOnHandover('function (scopes) { this.value = scopes; }', { objectId: scopes.objectId });
    const all = Array.from(handover.value as ArrayLike<{ description: string; object: Record<string, unknown> }>);
    return all.filter(({ description }) => description !== 'Global').map(({ object }) => object);
  } finally {
    handover.value = undefined;
    post(session, 'Runtime.releaseObjectGroup', { objectGroup: GROUP });
  }
}
