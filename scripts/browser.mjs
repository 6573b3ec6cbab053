import { chromium } from 'playwright-core';
import { program } from './programs.mjs';

/** Starts headless Chromium. It resolves no name, so it reaches nothing but loopback. */
export function launchBrowser() {
  const args = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost'];
  return chromium.launch({ executablePath: program('chromium'), args });
}
