// Connects this process's standard streams to a driver's, as `kubectl attach` does.
import { once } from 'node:events';
import type { WebSocket } from 'ws';
import { pathOf, PODS } from '../../operator/kubernetes/kinds.js';
import type { Pod } from '../../operator/kubernetes/objects.js';
import type { Cluster } from './cluster.js';
import { mainContainer } from './pod-log.js';

// Each message starts with the number of its channel.
const STDIN = 0;
const STDOUT = 1;
const RESIZE = 4;
const CLOSE = 255;
const PING_EVERY_MS = 15_000;
const ASK_FOR_PROMPT_EVERY_MS = 500;

/** Resolves when the connection has ended, whether the shell ended or the network failed. */
export async function attachTerminal({ client }: Cluster, pod: Pod): Promise<void> {
  const query = { container: mainContainer(pod).name, stdin: true, stdout: true, tty: true };
  const socket = await client.transport.webSocket(attachPath(pod), query, ['v4.channel.k8s.io']);
  const { stdin, stdout } = process;
  const onInput = (bytes: Buffer) => send(socket, STDIN, bytes);
  const onResize = () => sendSize(socket, stdout.columns);

  socket.on('message', (message: Buffer) => {
    if (message[0] === STDOUT) stdout.write(message.subarray(1));
  });
  // In raw mode Ctrl-C is a byte like any other, so it reaches the shell and does not end this process.
  stdin.setRawMode(true).on('data', onInput).resume();
  stdout.on('resize', onResize);
  askForPrompt(socket);
  await untilClosed(socket);
  stdin.setRawMode(false).off('data', onInput).pause();
  stdout.off('resize', onResize);
}

/** Sends a script as the driver's whole input. */
export async function sendInput({ client }: Cluster, pod: Pod, script: Buffer): Promise<void> {
  const query = { container: mainContainer(pod).name, stdin: true, stdout: true };
  // Only this version of the protocol can close the input and keep the connection.
  const socket = await client.transport.webSocket(attachPath(pod), query, ['v5.channel.k8s.io']);
  send(socket, STDIN, script);
  send(socket, CLOSE, Buffer.of(STDIN));
  await untilClosed(socket);
}

/**
 * The shell draws its prompt again when its width changes. A busy shell misses a change that is undone before it looks,
 * so the width goes on changing until the shell has written something.
 */
function askForPrompt(socket: WebSocket): void {
  let isTooWide = false;
  const changeWidth = () => {
    isTooWide = !isTooWide;
    sendSize(socket, process.stdout.columns + (isTooWide ? 1 : 0));
  };
  const timer = setInterval(changeWidth, ASK_FOR_PROMPT_EVERY_MS);
  const onMessage = (message: Buffer) => {
    // The server opens a connection with a message that has a channel and no content.
    if (message[0] !== STDOUT || message.length === 1) return;
    clearInterval(timer);
    socket.off('message', onMessage);
    sendSize(socket, process.stdout.columns);
  };
  socket.on('message', onMessage);
  socket.once('close', () => clearInterval(timer));
  changeWidth();
}

function sendSize(socket: WebSocket, columns: number): void {
  send(socket, RESIZE, JSON.stringify({ Width: columns, Height: process.stdout.rows }));
}

function attachPath({ metadata }: Pod): string {
  return `${pathOf(PODS, metadata)}/attach`;
}

function send(socket: WebSocket, channel: number, content: Buffer | string): void {
  socket.send(Buffer.concat([Buffer.of(channel), Buffer.from(content)]));
}

/** Pings keep a proxy from closing an idle connection, and a missing answer shows that the network has gone. */
async function untilClosed(socket: WebSocket): Promise<void> {
  let awaitsPong = false;
  socket.on('pong', () => {
    awaitsPong = false;
  });
  const pings = setInterval(() => {
    if (awaitsPong) return socket.terminate();
    awaitsPong = true;
    socket.ping();
  }, PING_EVERY_MS);
  socket.resume();
  await once(socket, 'close').catch(() => socket.terminate());
  clearInterval(pings);
}
