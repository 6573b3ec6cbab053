// Decides whether an attempt's links are encrypted. An image of release 0.1.0 has no TLS, and its name does not tell.
// So an init container asks the image itself, and the answer comes back in the pod's status. It never comes over the
// pod network, where a failed handshake could be forged.
import { ENV } from '../../runtime/shared/settings/environment.js';
import type { Container, Pod } from '../kubernetes/objects.js';

export const RELEASE_CHECK = 'brazier-release-check';
export const BRAZIER_COMMAND = '/usr/local/bin/brazier';

const ENCRYPTED = 'tls';
const PLAIN = 'plain';

/** Only the answer "unknown command" means release 0.1.0. Any other failure fails the pod. */
const SCRIPT = `
const [command, whenPlain] = process.argv.slice(1);
const { status, stderr } = require('child_process').spawnSync(process.execPath, [command, 'supports-tls']);
const isPlain = String(stderr).includes('unknown command');
if (status !== 0 && !isPlain) throw new Error('The image cannot run brazier: ' + stderr);
require('fs').writeFileSync('/dev/termination-log', isPlain ? '${PLAIN}' : '${ENCRYPTED}');
process.exitCode = isPlain && whenPlain === 'fail' ? 1 : 0;`;

/** The check takes the driver's resources, so that it adds nothing to what the pod needs. */
export function releaseCheckFor(driver: Container, isTlsRequired: boolean): Container {
  const { image, imagePullPolicy, resources, securityContext } = driver;
  return {
    name: RELEASE_CHECK,
    image,
    imagePullPolicy,
    resources,
    securityContext,
    terminationMessagePolicy: 'FallbackToLogsOnError',
    command: ['node', '--eval', SCRIPT, BRAZIER_COMMAND, isTlsRequired ? 'fail' : 'go on'],
  };
}

/** Tells whether the links of this pod are encrypted. This is undefined until its release check has answered. */
export function usesTls({ spec, status }: Pod): boolean | undefined {
  const isAsked = spec.containers.some(({ env }) => env?.some(({ name }) => name === ENV.encryption));
  if (!isAsked) return false;
  if (!spec.initContainers?.some(({ name }) => name === RELEASE_CHECK)) return true;
  const answer = status?.initContainerStatuses?.find(({ name }) => name === RELEASE_CHECK)?.state?.terminated?.message;
  if (answer !== ENCRYPTED && answer !== PLAIN) return undefined;
  return answer === ENCRYPTED;
}
