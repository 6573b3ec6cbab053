import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const driverSide = ['context', 'rdd', 'scheduler', 'cluster', 'monitor'];
const executorSide = ['executor', 'shuffle'];
const bothSides = ['plan', 'values', 'closure', 'storage', 'io', 'checkpoint', 'rpc', 'task', 'settings', 'log'];

const inRuntime = (folders) => folders.map((folder) => `runtime/${folder}/**`);
const folderPattern = (folders) => `^\\.\\./(\\.\\./)*(runtime/)?(${folders.join('|')})/`;

function forbid(files, folders, message) {
  const patterns = [{ regex: folderPattern(folders), message }];
  return { files, rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

const meetInTheMiddle = `Driver and executor code meet only in: ${bothSides.join(', ')}.`;

export default typescript.config(
  { ignores: ['dist', '.*-*', 'test/**/fixtures'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: 'error', '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_' }] },
  },
  forbid(inRuntime(driverSide), [...executorSide, 'operator', 'cli'], meetInTheMiddle),
  forbid(inRuntime(executorSide), [...driverSide, 'operator', 'cli'], meetInTheMiddle),
  forbid(inRuntime(bothSides), [...driverSide, ...executorSide, 'operator', 'cli'], meetInTheMiddle),
  forbid(['runtime/cluster/in-process.ts'], ['shuffle', 'operator', 'cli'], 'Only the Executor is started here.'),
  forbid(
    ['operator/**'],
    [...driverSide, ...executorSide, 'values', 'closure', 'plan', 'io', 'task', 'cli'],
    "The operator uses only the runtime's messages, settings, log and store keys.",
  ),
);
