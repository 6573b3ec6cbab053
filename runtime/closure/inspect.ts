// What V8 knows about a function and the language does not show, read through an inspector session in this thread.
import { Session, type Debugger, type Runtime } from 'node:inspector';
import { BrazierError } from '../errors.js';

export interface Script {
  /** A path, a URL, a `node:` name, or nothing for code that was evaluated. */
  url: string;
  isModule: boolean;
}

export interface Internals {
  /** Native and bound functions have none. */
  location?: { script: Script; line: number; column: number };
  bound?: { target: object; self: unknown; args: unknown[] };
}

type Scope = Record<string, unknown>;
type Property = (name: string) => Runtime.RemoteObject | undefined;

const HANDOVER = '__brazierHandover';
const GROUP = 'brazier-capture';

const handover: { value?: unknown } = {};
const scripts = new Map<string, Script>();
const internals = new WeakMap<object, Internals>();
let session: Session | undefined;
let handoverId: string;
let isListComplete = false;

// The callbacks of a session within the process are synchronous.
function post<T>(method: string, params: object = {}): T {
  let outcome: { error: Error | null; result?: object } | undefined;
  (session ?? connect()).post(method, params, (error, result) => (outcome = { error, result }));
  if (outcome?.error) throw outcome.error;
  return outcome?.result as T;
}

function connect(): Session {
  session = new Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => {
    scripts.set(params.scriptId, { url: params.url, isModule: params.isModule === true });
  });
  Reflect.set(globalThis, HANDOVER, handover);
  handoverId = post<Runtime.EvaluateReturnType>('Runtime.evaluate', { expression: HANDOVER }).result.objectId!;
  Reflect.deleteProperty(globalThis, HANDOVER);
  return session;
}

function callOnHandover(functionDeclaration: string, ...args: Runtime.CallArgument[]): Runtime.RemoteObject {
  if (!session) connect();
  const params = { objectId: handoverId, functionDeclaration, arguments: args, objectGroup: GROUP };
  return post<Runtime.CallFunctionOnReturnType>('Runtime.callFunctionOn', params).result;
}

function realValueOf({ objectId, value, unserializableValue }: Runtime.RemoteObject): unknown {
  callOnHandover('function (value) { this.value = value; }', { objectId, value, unserializableValue });
  return handover.value;
}

function withInternalProperties<T>(f: object, use: (property: Property) => T): T {
  try {
    handover.value = f;
    const { objectId } = callOnHandover('function () { return this.value; }');
    const found = post<Runtime.GetPropertiesReturnType>('Runtime.getProperties', { objectId, ownProperties: true });
    return use((name) => found.internalProperties?.find((property) => property.name === name)?.value);
  } finally {
    handover.value = undefined;
    post('Runtime.releaseObjectGroup', { objectGroup: GROUP });
  }
}

function listScripts(): void {
  // Enabling lists every script. Left on, it would stop at `debugger` statements.
  post('Debugger.enable');
  post('Debugger.disable');
  isListComplete = true;
}

/** Listing hashes every script, which is slow, and a function mostly comes from one that is on the stack. */
function learnFromStack(): void {
  post('Runtime.enable');
  const { objectId } = callOnHandover('function () { return new Error(); }');
  type Answer = { exceptionDetails?: Runtime.ExceptionDetails };
  const { exceptionDetails } = post<Answer>('Runtime.getExceptionDetails', { errorObjectId: objectId });
  post('Runtime.disable');
  for (const { scriptId, url } of exceptionDetails?.stackTrace?.callFrames ?? []) {
    if (!scripts.has(scriptId)) scripts.set(scriptId, { url, isModule: false });
  }
  isListComplete = false;
}

function scriptOf(id: string): Script {
  if (!scripts.has(id)) learnFromStack();
  if (!scripts.has(id)) listScripts();
  return scripts.get(id) ?? { url: '', isModule: false };
}

/** All scripts that were loaded before the newest one that `internalsOf` has met, oldest first. */
export function knownScripts(): Script[] {
  if (!isListComplete) listScripts();
  return [...scripts].sort(([a], [b]) => Number(a) - Number(b)).map(([, script]) => script);
}

export function internalsOf(f: object): Internals {
  if (!internals.has(f)) internals.set(f, withInternalProperties(f, readInternals));
  return internals.get(f)!;
}

function readInternals(property: Property): Internals {
  const target = property('[[TargetFunction]]');
  if (target) {
    const self = realValueOf(property('[[BoundThis]]')!);
    const args = Array.from(realValueOf(property('[[BoundArgs]]')!) as unknown[]);
    return { bound: { target: realValueOf(target) as object, self, args } };
  }
  const at = property('[[FunctionLocation]]')?.value as Debugger.Location | undefined;
  if (!at) return {};
  return { location: { script: scriptOf(at.scriptId), line: at.lineNumber, column: at.columnNumber ?? 0 } };
}

/** The variables that a function can see, innermost scope first. */
export function scopesOf(f: object): Scope[] {
  return withInternalProperties(f, (property) => {
    const scopes = property('[[Scopes]]');
    if (!scopes) {
      throw new BrazierError('UNSUPPORTED_NODE', `Node ${process.version} does not show closures' variables.`);
    }
    const all = Array.from(realValueOf(scopes) as ArrayLike<{ description: string; object: Scope }>);
    return all.filter(({ description }) => description !== 'Global').map(({ object }) => object);
  });
}
