import { basename, extname } from 'node:path';
import { BrazierError } from '../../runtime/shared/errors.js';

const ENDINGS = ['.ts', '.mts', '.js', '.mjs', '.cjs'];

export function checkProgramName(file: string): void {
  if (ENDINGS.includes(extname(file))) return;
  const problem = `${basename(file)} is no program: its name must end in one of ${ENDINGS.join(', ')}.`;
  throw new BrazierError('INVALID_PROGRAM', problem);
}
