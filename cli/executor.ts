/** The entry of an executor's pod. Tasks name packages by their paths on the driver, so it unpacks the same archive. */
export async function runExecutor(): Promise<void> {
  const program = process.env.BRAZIER_PROGRAM;
  if (program?.endsWith('.tgz')) {
    const { unpackProgram } = await import('./program/archive.js');
    unpackProgram(program);
  }
  await import('../runtime/executor/backend.js');
}
