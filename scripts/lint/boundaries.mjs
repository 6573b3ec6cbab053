// Keeps apart the code of the driver, the executors, the operator and the command line.

const MEET_IN_SHARED = 'Driver code and executor code meet only in runtime/shared.';

const RULES = [
  { from: /^runtime\//, to: /^(operator|cli)\//, reason: 'The runtime depends on neither the operator nor the CLI.' },
  {
    from: /^runtime\/driver\//,
    to: /^runtime\/executor\//,
    // In local mode the one executor lives in the driver's process.
    except: 'runtime/driver/cluster/in-process.ts',
    reason: MEET_IN_SHARED,
  },
  { from: /^runtime\/executor\//, to: /^runtime\/driver\//, reason: MEET_IN_SHARED },
  { from: /^runtime\/shared\//, to: /^runtime\/(driver|executor)\//, reason: MEET_IN_SHARED },
  {
    from: /^operator\//,
    to: /^(cli|runtime\/(driver|executor|shared\/(values|closure|plan|formats|task|sql)))\//,
    reason: "The operator uses only the runtime's messages, settings, log and store keys.",
  },
];

/** Returns one message for each import that crosses a boundary. */
export function findCrossings(imports) {
  return imports.flatMap(({ from, to }) => {
    const broken = RULES.filter((rule) => rule.from.test(from) && rule.to.test(to) && rule.except !== from);
    return broken.map(({ reason }) => `${from} must not import ${to}. ${reason}`);
  });
}
