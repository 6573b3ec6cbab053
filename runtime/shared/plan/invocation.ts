/** This is what tasks take over from the driver's process, as it was when their job began. */
export interface Invocation {
  argv: string[];
  /** These are the variables that the program itself has changed. One that it has deleted is undefined. */
  variables: [name: string, value: string | undefined][];
}

let adopted: Invocation | undefined;

/** Gives this thread the driver's arguments and variables. Its other variables stay the executor's own. */
export function adoptInvocation(invocation: Invocation | undefined): void {
  if (!invocation || invocation === adopted) return;
  adopted = invocation;
  process.argv.splice(0, Infinity, ...invocation.argv);
  for (const [name, value] of invocation.variables) setVariable(name, value);
}

/** Node takes the time zone of all threads from the main thread's variable, so an executor sets that one there too. */
export function adoptTimeZone(invocation: Invocation | undefined): void {
  const timeZone = invocation?.variables.find(([name]) => name === 'TZ');
  if (timeZone && timeZone[1] !== process.env.TZ) setVariable(...timeZone);
}

function setVariable(name: string, value: string | undefined): void {
  if (value === undefined) delete process.env[name];
  else process.env[name] = value;
}
