// The program that uploads the rest of an event log for a driver that is exiting.
import { json } from 'node:stream/consumers';
import { openLogFolder } from './folder.js';
import type { LastUpload } from './sinks.js';

const { location, settings, parts } = (await json(process.stdin)) as LastUpload;
const folder = await openLogFolder(location, settings);
for (const { name, text } of parts) await folder.put(name, text);
