// Reads what V8 knows about a function and the language does not show, through an inspector session in this thread.
import { Session, type Debugger, type Runtime } from 'node:inspector';
import { BrazierError } from '../errors.js';

interface Script {
  id: string;
  /** This is a path, a URL or a `node:` name. It is empty for code that was evaluated. */
  url: string;
  isModule: boolean;
  sourceMapUrl?: string;
}

/** The line and the column count from 0, as V8 does. */
export interface Location {
  script: Script;
  line: number;
  column: number;
}

interface Internals {
  /** Native and bound functions have no location. */
  location?: Location;
  bound?: { target: object; self: unknown; args: unknown[] };
}

type Scope = Record<string, unknown>;
type Property = (name: string) => Runtime.RemoteObject | undefined;

const HANDOVER = '__brazierHandover';
const GROUP = 'brazier-capture';

/** Values pass between the program and the inspector through this object, which both can reach. */
const handover: { value?: unknown } = {};
const scripts = new Map<string, Script>();
const internals = new WeakMap<object, Internals>();
let session: Session | undefined;
let handoverId: string;
let isListComplete = false;

// The callbacks of a session within the process are synchronous.
function post<T>(method: string, params: object = {}): T {
  let outcome: { error: Error | null; result?: object } | undefined;
  (session ?? connect()).post(method, params, (error, result) => {
    outcome = { error, result };
  });
  if (outcome?.error) throw outcome.error;
  return outcome?.result as T;
}

function connect(): Session {
  session = new Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => {
    const { scriptId: id, url, isModule = false, sourceMapURL } = params;
    const sourceMapUrl = url.includes('/node_modules/') ? '' : (sourceMapURL ?? '');
    scripts.set(id, { id, url, isModule, sourceMapUrl });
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
  return withObjectId(f, (objectId) => {
    const found = post<Runtime.GetPropertiesReturnType>('Runtime.getProperties', { objectId, ownProperties: true });
    return use((name) => found.internalProperties?.find((property) => property.name === name)?.value);
  });
}

function withObjectId<T>(value: object, use: (objectId: string) => T): T {
  try {
    handover.value = value;
    return use(callOnHandover('function () { return this.value; }').objectId!);
  } finally {
    handover.value = undefined;
    post('Runtime.releaseObjectGroup', { objectGroup: GROUP });
  }
}

function listScripts(): void {
  // Enabling lists every script. A debugger that stayed on would stop at `debugger` statements.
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
    if (!scripts.has(scriptId)) scripts.set(scriptId, { id: scriptId, url, isModule: false });
  }
  isListComplete = false;
}

function scriptOf(id: string): Script {
  if (!scripts.has(id)) learnFromStack();
  if (!scripts.has(id)) listScripts();
  return scripts.get(id) ?? { id, url: '', isModule: false };
}

export function sourceMapUrlOf(scriptId: string): string | undefined {
  if (scripts.get(scriptId)?.sourceMapUrl === undefined) listScripts();
  return scripts.get(scriptId)?.sourceMapUrl;
}

/** Searches the heap for the objects that inherit from the prototype. */
export function instancesOf(prototype: object): unknown[] {
  return withObjectId(prototype, (prototypeObjectId) => {
    const params = { prototypeObjectId, objectGroup: GROUP };
    return Array.from(realValueOf(post<Runtime.QueryObjectsReturnType>('Runtime.queryObjects', params).objects) as []);
  });
}

/** Returns all scripts that were loaded before the newest one that `internalsOf` has met, oldest first. */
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

/** Returns the variables that a function can see, innermost scope first. */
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
