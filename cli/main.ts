#!/usr/bin/env node
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Command } from 'commander';

const program = new Command('brazier').enablePositionalOptions();
program
  .command('run <file> [args...]')
  .passThroughOptions()
  .action(async (file: string, args: string[]) => {
    process.argv = [process.execPath, resolve(file), ...args];
    await import(pathToFileURL(resolve(file)).href);
  });
await program.parseAsync();
