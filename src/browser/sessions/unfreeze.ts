import { TimeoutError, withTimeout } from '../../base/time.ts';
import type { CommandTab } from './command-tab.ts';

const HUNG_MS = 1000;
const STOPPING_MS = 3000;

function isHung(tab: CommandTab, ms: number): Promise<boolean> {
  return withTimeout(ms, 'The page', tab.send('Runtime.evaluate', { expression: '0' })).then(
    () => false,
    (error: unknown) => error instanceof TimeoutError,
  );
}

/** Stops an endless script, which would keep the site's next page from loading. False if it cannot be stopped. */
export async function unfreezePage(tab: CommandTab): Promise<boolean> {
  await tab.answerDialog(false);
  if (!(await isHung(tab, HUNG_MS))) return true;
  void tab.send('Runtime.terminateExecution').catch(() => {});
  return !(await isHung(tab, STOPPING_MS));
}
