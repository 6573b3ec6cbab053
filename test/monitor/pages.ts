import { join } from 'node:path';
import { afterAll } from 'vitest';
import { openLogFolder } from '../../dist/runtime/driver/monitor/event-log/folder.js';
import { History } from '../../dist/runtime/driver/monitor/event-log/history.js';
import { startUiServer } from '../../dist/runtime/driver/monitor/server.js';
import { historyListener } from '../../dist/runtime/driver/monitor/web-app.js';
import { parseSettings } from '../../dist/runtime/shared/settings/settings.js';
import { launchBrowser } from '../../scripts/browser.mjs';

/** Opens a page of Chromium for one file of tests. */
export async function openPage(options = {}) {
  const browser = await launchBrowser();
  afterAll(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  const textOf = (selector) => page.locator(selector).first().innerText();
  return {
    page,
    textOf,
    state: async () => (await textOf('#state')).trim(),
    rowsOf: (table) => page.locator(`[data-name="${table}"] tbody tr`).allInnerTexts(),
    /** Set SCREENSHOTS to a folder to look at them. */
    async screenshot(name) {
      const { SCREENSHOTS } = process.env;
      if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}.png`) });
    },
  };
}

/** Serves a folder of logs from this process, for one file of tests. */
export async function serveLogs(folder) {
  const history = new History(await openLogFolder(folder, parseSettings({})));
  const server = await startUiServer({ port: 0, keepsProcessAlive: false, load: async () => historyListener(history) });
  afterAll(() => server.close());
  return server.url;
}

/** Tells whether an element lies whole within the window. */
export async function isInView(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  const window = locator.page().viewportSize();
  return x >= 0 && y >= 0 && x + width <= window.width && y + height <= window.height;
}
