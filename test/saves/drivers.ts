// Drivers that run the real commit in this process, and that a test can halt before any change to the disk or to S3.
// They stage their files themselves, so a save takes milliseconds. processes.long.ts does the same with real signals.
import { AsyncLocalStorage } from 'node:async_hooks';
import { spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  promises,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { afterAll } from 'vitest';
import { saveAndCommit } from '../../dist/runtime/driver/commit/commit.js';
import { recoverFolder } from '../../dist/runtime/driver/commit/recover-folder.js';
import { fileSystemFor, readWhole } from '../../dist/runtime/shared/file-systems/file-system.js';
import { listInputs } from '../../dist/runtime/shared/file-systems/list-inputs.js';
import { outputPathOf } from '../../dist/runtime/shared/formats/output/output-path.js';
import { parseSettings } from '../../dist/runtime/shared/settings/settings.js';
import { MemoryS3 } from '../support/memory-s3.js';

const DEAD_PID = spawnSync('true').pid;
const currentDriver = new AsyncLocalStorage();

class Driver {
  warnings = [];
  /** These are the changes that the driver has made or tried, in words. */
  steps = [];
  /** A test may set this to a function that throws, which makes a local change fail. */
  beforeChange;
  #inFlight = new Set();
  #halt;
  #woken;

  constructor(place) {
    this.place = place;
  }

  configure(conf) {
    // It never renews its lock within a test, which instead edits the lock to let it run out.
    const settings = parseSettings({ 'spark.files.lockTimeout': '1h', 'spark.s3.maxAttempts': 1, ...conf });
    const log = { info() {}, warn: (message) => this.warnings.push(message) };
    this.host = { application: { applicationId: 'test', appName: 'test', attempt: 1, settings }, log };
    return this;
  }

  /** `rows` has a text for each file, by its partition folder. */
  save(folder, mode, rows, options = {}) {
    const run = async (staging) => {
      const { stager } = await fileSystemFor(folder, this.host.application.settings);
      const files = [];
      for (const [partitionFolder, texts] of Object.entries(rows)) {
        for (const [partition, text] of texts.entries()) {
          const stage = () => stager.stage(staging, outputPathOf(staging, partitionFolder, partition), text);
          this.isStaging = true;
          files.push(await stage().finally(() => (this.isStaging = false)));
        }
      }
      return files;
    };
    const partitionBy = '' in rows ? [] : ['day'];
    const request = { ...this.host, folder, mode, partitionBy, extension: '', inputs: [], run, ...options };
    return currentDriver.run(this, () => saveAndCommit(request));
  }

  /** Counts whatever `work` does as this driver's steps. */
  run(work) {
    return currentDriver.run(this, work);
  }

  recover(folder) {
    return currentDriver.run(this, () => recoverFolder(folder, this.host));
  }

  /** Gives the sorted rows of a folder or a glob. */
  read(path) {
    const { settings } = this.host.application;
    return currentDriver.run(this, async () => {
      const files = await listInputs({ list: path, base: '/', recursive: false }, settings);
      const fileSystem = await fileSystemFor(path, settings);
      return (await Promise.all(files.map((file) => readWhole(fileSystem, file)))).map(String).sort();
    });
  }

  /**
   * Starts `work`, and halts the driver before the step that `isChosen` picks. It resolves to undefined if the work
   * ends first, and otherwise to a function that wakes the driver and gives the settled result.
   */
  async haltAt(isChosen, work, { countsReads = false } = {}) {
    let onHalt, wake;
    const halted = new Promise((resolve) => (onHalt = resolve));
    const woken = new Promise((resolve) => (wake = resolve));
    this.steps = [];
    this.#halt = { isChosen, countsReads, onHalt, woken };
    const settled = Promise.allSettled([work(this)]).then(([result]) => result);
    const result = await Promise.race([halted, settled]);
    this.#halt = undefined;
    if (result?.status === 'rejected') throw result.reason;
    if (result) return undefined;
    await Promise.allSettled(this.#inFlight);
    return () => {
      this.#woken = undefined;
      wake();
      return settled;
    };
  }

  async step(description, isChange, act) {
    const halt = this.#halt;
    if (halt && !this.#woken && !this.isStaging && (isChange || halt.countsReads)) {
      this.steps.push(description);
      if (halt.isChosen(this.steps.length, description)) {
        this.#woken = halt.woken;
        halt.onHalt();
      }
    }
    if (this.#woken) await this.#woken;
    if (isChange) this.beforeChange?.(description);
    const acting = Promise.resolve(act());
    this.#inFlight.add(acting);
    return acting.finally(() => this.#inFlight.delete(acting));
  }
}

/** Makes `act` a step of the driver that is calling, if one is. */
export function asStep(description, isChange, act) {
  return currentDriver.getStore()?.step(description, isChange, act) ?? act();
}

class Place {
  #count = 0;

  fresh() {
    this.#count++;
    return `${this.root}/${this.#count}/out`;
  }

  /** Makes the folder's locks and intents look like those of a process that is gone. */
  markKilled(folder) {
    this.editControlFiles(folder, (text) => text.replace(`"pid":${process.pid}`, `"pid":${DEAD_PID}`));
  }

  /** Makes the folder's locks run out at once, as those of a stopped process do in time. */
  expireLocks(folder) {
    this.editControlFiles(folder, (text) => text.replace(/"timeoutMs":\d+/, '"timeoutMs":1'));
  }

  /** Gives what is left of saves: all but rows, `_SUCCESS` and the records of commit ids. */
  leftovers(folder) {
    const isKept = (name) => /^(day=\w+\/)?part-[^/]*$|^day=\w+$|^_SUCCESS$|^_brazier-commit-/.test(name);
    return this.names(folder).filter((name) => !isKept(name));
  }
}

const CHANGING_CALLS = ['rename', 'rm', 'rmdir', 'mkdir', 'writeFile'];
const READING_CALLS = ['readdir', 'stat', 'lstat', 'readFile', 'open'];

export function disk() {
  const place = new Place();
  place.root = mkdtempSync(join(tmpdir(), 'brazier-saves-'));
  const originals = { ...promises };
  for (const name of [...CHANGING_CALLS, ...READING_CALLS]) {
    promises[name] = (...args) => {
      const call = () => originals[name](...args);
      const description = `${name} ${args.filter((arg) => String(arg).startsWith('/')).join(' ')}`;
      return asStep(description, CHANGING_CALLS.includes(name), call);
    };
  }
  afterAll(() => {
    for (const name of [...CHANGING_CALLS, ...READING_CALLS]) promises[name] = originals[name];
    rmSync(place.root, { recursive: true, force: true });
  });
  return Object.assign(place, {
    driver: async (conf = {}) => new Driver(place).configure(conf),
    put(path, content) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
    },
    names(folder) {
      const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
      return entries.map((entry) => relative(folder, join(entry.parentPath, entry.name))).sort();
    },
    editControlFiles(folder, edit) {
      const paths = place.names(folder).filter((name) => name.startsWith('_brazier/'));
      for (const path of paths.map((name) => join(folder, name))) writeFileSync(path, edit(readFileSync(path, 'utf8')));
    },
  });
}

/** `intercept` lets the server behave in a particular way. */
export function bucket(intercept = (request, answer) => answer()) {
  const s3 = new MemoryS3();
  afterAll(() => s3.stop());
  const place = new Place();
  const prefixOf = (folder) => `${folder.slice(s3.url.length + 1)}/`;
  return Object.assign(place, {
    s3,
    root: s3.url,
    async driver(conf = {}) {
      const driver = new Driver(place);
      const endpoint = await s3.listen((request, answer) => {
        // An upload with no parts yet is as good as none, so UploadPart is no step of its own.
        const isChange = !/^(List|Get|Head|UploadPart)/.test(request.operation);
        return driver.step(`${request.operation} ${request.key}`, isChange, () => intercept(request, answer));
      });
      return driver.configure({ ...endpoint, ...conf });
    },
    put: (path, content) => s3.put(path.slice(s3.url.length + 1), content),
    names(folder) {
      const uploads = [...s3.uploads.values()].map(({ key }) => `${key}/ (an upload)`);
      const keys = [...s3.objects.keys(), ...uploads].filter((key) => key.startsWith(prefixOf(folder)));
      return keys.map((key) => key.slice(prefixOf(folder).length)).sort();
    },
    editControlFiles(folder, edit) {
      for (const [key, { body, metadata }] of s3.objects) {
        if (key.startsWith(`${prefixOf(folder)}_brazier/`)) s3.put(key, edit(String(body)), metadata);
      }
    },
  });
}

/** Gives the rows, or 'unfinished' or 'missing' if the reader refuses for that reason. */
export function rowsOrRefusal(reader, path) {
  return reader.read(path).catch((error) => {
    if (error.code === 'INPUT_NOT_FOUND') return 'missing';
    if (/is unfinished.*brazier recover/.test(error.message)) return 'unfinished';
    throw error;
  });
}
