// Makes the README's pictures from a new demo. It needs a built jar, and Chromium on the PATH or in CHROMIUM.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';

const ADMIN_KEY = crypto.randomUUID();
const PORT = process.env.SERVER_PORT ?? 8080;
const CHART_FILLING_MS = 75_000;
const fileAt = (path) => fileURLToPath(new URL(path, import.meta.url));

async function untilRunning(demo) {
  for await (const line of createInterface(demo.stdout)) {
    if (line.startsWith('Try it:')) return demo.stdout.resume();
  }
  throw new Error('The demo did not start.');
}

async function takePictures(browser) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 820 } });
  await page.goto(`http://127.0.0.1:${PORT}/`);
  await page.getByLabel('Admin key or API key').fill(ADMIN_KEY);
  await page.keyboard.press('Enter');
  await sleep(CHART_FILLING_MS);
  await page.screenshot({ path: fileAt('../docs/bulk-actions.png') });

  await page.getByLabel('Tenant').selectOption('acme');
  await page.getByRole('link', { name: 'Boards' }).click();
  await page.locator('main table a').first().click();
  await page.locator('.tile canvas').first().waitFor();
  await page.screenshot({ path: fileAt('../docs/device-values.png') });
}

const executablePath = process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
const browser = await chromium.launch({ executablePath, args: ['--disable-background-networking', '--disable-component-update'] });
const folder = mkdtempSync(join(tmpdir(), 'sluice-pictures'));
const env = { ...process.env, SERVER_PORT: PORT, SLUICE_ADMIN_KEY: ADMIN_KEY, SLUICE_DATA_DIR: folder };
const demo = spawn('java', ['-jar', fileAt('target/sluice.jar'), 'demo'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
const ended = once(demo, 'exit');
try {
  await untilRunning(demo);
  await takePictures(browser);
} finally {
  await browser.close();
  demo.kill();
  await ended;
  rmSync(folder, { recursive: true });
}
