import type { ProcessRead } from '../program/process-reads.js';
import type { CallSite } from './call-site.js';
import type { LiteralResult } from './literal-results.js';

/**
 * This is a snapshot of a value, usually a function, with all that it refers to, as it was at one moment. It is plain
 * data.
 */
export interface Captured<T = unknown> {
  bytes: Uint8Array;
  /** This names the code alone. Functions for which it is the same share their compiled loops. */
  codeId: string;
  site: CallSite;
  /** One of these travels in the place of each handle. They hold ids of this run, and so are kept out of the bytes. */
  standIns?: Captured[];
  /** These say where its functions and libraries are. That differs between runs, and so is kept out of the bytes. */
  origins?: Origin[];
  /** A slot must load these before it can revive the value. */
  modules?: UserModule[];
  /** Its functions read these environment variables and arguments. */
  reads?: ProcessRead[];
  /** This is set if it holds no object in which one call could leave something for the next. */
  isStateless?: boolean;
  literalResult?: LiteralResult;
  /** This is never set, and only carries the type. */
  type?: T;
}

export interface Origin {
  file: string;
  /** The line is 0 for a library or a module that is loaded. */
  line: number;
  /** This is set if a compiler has changed the function's layout. */
  compiled?: {
    firstLine: number;
    /** Each line of the compiled function begins with code of this line of the file. */
    lines: number[];
    /** At each of these places the compiler has joined another line of the file to a line of the function. */
    joins?: [lineOfFunction: number, column: number, lineOfFile: number][];
  };
  /** This is set for a class. */
  identity?: ClassIdentity;
}

export interface ClassIdentity {
  /** The id is a hash of the class's name, source and captures. */
  id: string;
  /** The family is the class's first id. Its captures may have changed since, and `instanceof` must still hold. */
  family: string;
}

/** This says where the driver declared a class. */
export interface ClassDeclaration {
  family: string;
  name: string;
  site: CallSite;
}

/** Executors load this file of the user's, because it exports a value that cannot be copied. */
export interface UserModule {
  file: string;
  /** These are the user's files that run when it loads, itself included. */
  files: string[];
  /** Those files export these classes, of which closures may hold copies. */
  classes: { file: string; name: string; identity: ClassIdentity }[];
}

/** Says how an object that is not plain data is written. Stored data holds these numbers, so add to the end only. */
export enum Kind {
  OwnName,
  StandIn,
  Library,
  Function,
  Bound,
  Prototype,
  Instance,
  Require,
  ModuleExport,
  ZodSchema,
}
