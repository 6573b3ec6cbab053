import { vi } from 'vitest';
import { BRAZIER, start } from '../support/command.js';

/** Resolves to the address of a history server that ends with the test. */
export async function serveHistory(folder, ...options) {
  const { output } = start(process.execPath, [BRAZIER, 'history', folder, '--port', '0', ...options]);
  return vi.waitFor(() => /http:\S+/.exec(output.stdout)[0], 30_000);
}
