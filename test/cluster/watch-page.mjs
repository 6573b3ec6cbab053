// `node watch-page.mjs URL` prints the state and the header of a page of the Web UI each time that they change. It is a
// program of its own, since the browser has to run in the cluster's network.
import { setTimeout } from 'node:timers/promises';
import { launchBrowser } from '../../scripts/browser.mjs';

const browser = await launchBrowser();
const page = await browser.newPage();
await page.goto(process.argv[2]);
let printed;
// On SIGTERM, Playwright closes the browser, which ends this loop.
while (browser.isConnected()) {
  const texts = await page.locator('#state, #identity').allInnerTexts();
  const line = texts.join(' ').replaceAll(/\s+/g, ' ').trim();
  if (line !== printed) console.log(line);
  printed = line;
  await setTimeout(200);
}
