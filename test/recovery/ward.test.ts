import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SupervisedProcess } from '../../src/daemon/supervisor/supervised-process.ts';
import { ProcessFile } from '../../src/home/processes.ts';

test.for([
  ['is still loading', false, 18],
  ['has beaten once', true, 3],
] as const)('a silent process that %s is ended after its own number of looks', async ([, beats, looks]) => {
  const folder = mkdtempSync(join(tmpdir(), 'surf-supervised-'));
  const child = spawn('sleep', ['100']);
  const log = pino({ enabled: false });
  const warn = vi.spyOn(log, 'warn');
  let [pulse, isWanted] = [0, true];
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const supervised = new SupervisedProcess({
    name: 'worker',
    file: new ProcessFile(join(folder, 'worker.json')),
    launch: () => child,
    pulse: () => pulse,
    freezeSeconds: 2,
    mayStart: () => isWanted,
    log,
  });
  supervised.check();
  isWanted = false;
  if (beats) pulse++;

  let looked = 0;
  for (; warn.mock.calls.length === 0 && looked < 100; looked++) supervised.check();

  expect([looked, await once(child, 'exit')]).toEqual([looks, [null, 'SIGKILL']]);
});
