// The bare cluster reaches no registry, so its images are made of this machine's own programs.
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { program } from '../programs.mjs';
import { output } from './commands.mjs';
import { STATE } from './state.mjs';

export const PAUSE_IMAGE = 'localhost/pause:dev';
export const REDIS_IMAGE = 'localhost/redis:dev';
const NODE_IMAGE = 'localhost/node:dev';
const CERTIFICATES = '/etc/ssl/certs/ca-certificates.crt';

/** Writes an image of the programs and their libraries, as `docker save` would. Resolves to the archive's path. */
export async function writeProgramImage(name, programs, command, addMore = () => {}) {
  const folder = mkdtempSync(join(STATE, 'image-'));
  const root = join(folder, 'root');
  for (const each of programs) await addProgram(root, each);
  await addMore(root);
  await output('tar', ['--create', '--file=../layer.tar', '.'], { cwd: root });
  const layer = createHash('sha256').update(readFileSync(join(folder, 'layer.tar')));
  const config = {
    os: 'linux',
    architecture: process.arch === 'x64' ? 'amd64' : process.arch,
    config: { Env: ['PATH=/usr/local/bin:/usr/bin:/bin'], Cmd: command },
    rootfs: { type: 'layers', diff_ids: [`sha256:${layer.digest('hex')}`] },
    history: [{ created_by: programs.join(' ') }],
  };
  const manifest = [{ Config: 'config.json', RepoTags: [name], Layers: ['layer.tar'] }];
  writeFileSync(join(folder, 'config.json'), JSON.stringify(config));
  writeFileSync(join(folder, 'manifest.json'), JSON.stringify(manifest));
  await output('tar', ['--create', `--file=${folder}.tar`, 'manifest.json', 'config.json', 'layer.tar'], {
    cwd: folder,
  });
  rmSync(folder, { recursive: true });
  return `${folder}.tar`;
}

/** Builds the Dockerfile of the folder `source` on a base image of this machine's Node. */
export async function buildWithBuildah(source, image, archive) {
  const storage = join(STATE, 'buildah');
  const ownStorage = ['--storage-driver=vfs', `--root=${storage}/root`, `--runroot=${storage}/run`];
  const buildah = (...args) => output(program('buildah'), [...ownStorage, ...args]);
  const base = await writeProgramImage(NODE_IMAGE, ['busybox', 'node'], ['node'], addNpm);
  await buildah('pull', '--quiet', `docker-archive:${base}`);
  const cache = (await output('npm', ['config', 'get', 'cache'])).trim();
  mkdirSync(cache, { recursive: true });
  rmSync(archive, { force: true });
  const options = ['--isolation=chroot', '--pull-never', `--volume=${cache}:/root/.npm`];
  const target = `--tag=docker-archive:${archive}:${image}`;
  await buildah('build', ...options, `--build-arg=NODE_IMAGE=${NODE_IMAGE}`, target, source);
  for (const leftover of [base, storage]) rmSync(leftover, { recursive: true });
}

async function addProgram(root, name) {
  const path = name === 'node' ? process.execPath : program(name);
  const copy = (from, to) => cpSync(realpathSync(from), join(root, to));
  copy(path, `usr/local/bin/${name}`);
  // ldd fails on a static program, which needs no library.
  const libraries = await output('ldd', [path]).catch(() => '');
  for (const library of libraries.match(/\/\S+/g) ?? []) copy(library, library);
  if (name !== 'busybox') return;
  for (const folder of ['bin', 'usr/bin', 'etc', 'root']) mkdirSync(join(root, folder), { recursive: true });
  const applets = (await output(path, ['--list'])).trim().split('\n');
  for (const link of [...applets.map((applet) => `bin/${applet}`), 'usr/bin/env']) {
    symlinkSync('/usr/local/bin/busybox', join(root, link));
  }
}

/** Adds npm, with the registry and the certificate authorities that it has on this machine. */
async function addNpm(root) {
  const home = '/usr/local/lib/node_modules/npm';
  const entry = realpathSync((await output('sh', ['-c', 'command -v npm'])).trim());
  cpSync(dirname(dirname(entry)), join(root, home), { recursive: true, verbatimSymlinks: true });
  symlinkSync(`${home}/bin/npm-cli.js`, join(root, 'usr/local/bin/npm'));
  const settings = [`registry=${(await output('npm', ['config', 'get', 'registry'])).trim()}`, 'prefer-offline=true'];
  if (existsSync(CERTIFICATES)) {
    cpSync(realpathSync(CERTIFICATES), join(root, CERTIFICATES));
    settings.push(`cafile=${CERTIFICATES}`);
  }
  writeFileSync(join(root, 'root/.npmrc'), settings.join('\n'));
  writeFileSync(join(root, 'etc/passwd'), 'root:x:0:0::/root:/bin/sh\nnode:x:1000:1000::/tmp:/bin/sh\n');
}
