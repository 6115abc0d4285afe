import { unfreezePage } from '../../src/browser/sessions/unfreeze.ts';
import { CommandTab, perTab } from '../../src/browser/sessions/command-tab.ts';
import { downloadsOf } from '../../src/browser/sessions/downloads.ts';
import { routesOf } from '../../src/browser/sessions/inspect/routes.ts';
import { consoleOf } from '../../src/browser/sessions/inspect/console-log.ts';
import { networkOf } from '../../src/browser/sessions/inspect/network-log.ts';
import { secretsOf } from '../../src/browser/sessions/inspect/redactor.ts';
import { emulationOf, NOTHING_EMULATED } from '../../src/browser/sessions/inspect/emulation.ts';
import type { Services } from '../../src/engine/services.ts';
import type { PageTask } from '../../src/engine/tabs/page-task.ts';
import { frameLoadsOf } from './frame-logins.ts';
import { requestsOf } from './handlers/waits.ts';
import { withTimeout } from '../../src/base/time.ts';
import { readTabMemory, writeTabMemory } from '../../src/store/sessions.ts';
import { lastTargetOf, tabRegistry } from '../../src/store/tabs.ts';

/** How long an unused connection lasts. While attached, a tab is kept awake and shows the browser's debugging bar. */
const IDLE_MS = 30 * 60_000;
const HAND_OVER_MS = 5000;
const FIRST_DOCUMENT_MS = 3000;

interface Connection {
  opening: Promise<CommandTab>;
  users: number;
  idle?: NodeJS.Timeout;
}

/** For each command that is changing a tab, a function that ends it. */
export const interruptersOf = perTab(() => new Set<() => void>());

/** Ends a tab's running commands, its emulation and its mocks. A script that only waits ends when the round loads its page. */
async function resetForRound(tab: CommandTab): Promise<void> {
  // The rules end at once, even if the page is too busy to answer.
  routesOf(tab)
    .remove()
    .catch(() => {});
  const interrupters = [...interruptersOf(tab)];
  for (const end of interrupters) end();
  if (interrupters.length > 0) await unfreezePage(tab);
  await emulationOf(tab).change(NOTHING_EMULATED);
}

/** One connection for each tab that browser commands use, made by the first and kept for the rest. */
export class Connections {
  private readonly byTarget = new Map<string, Connection>();

  constructor(private readonly services: Services) {}

  /** Returns a task's tab, which counts as in use until `signal` aborts. */
  use(task: PageTask, signal: AbortSignal): Promise<CommandTab> {
    const connection = this.byTarget.get(task.targetId) ?? this.connect(task);
    connection.users++;
    clearTimeout(connection.idle);
    signal.addEventListener('abort', () => {
      if (--connection.users > 0 || this.byTarget.get(task.targetId) !== connection) return;
      connection.idle = setTimeout(() => void connection.opening.then((tab) => tab.release()), IDLE_MS);
    });
    return connection.opening;
  }

  /** Prepares a tab for a round, which must not inherit a running command or an emulation such as being offline. */
  async handOver(tabId: number): Promise<void> {
    const targetId = this.byTarget.size > 0 && (await tabRegistry(this.services.store).borrowedBy(tabId));
    const connection = targetId ? this.byTarget.get(targetId) : undefined;
    if (connection)
      await withTimeout(HAND_OVER_MS, 'Handing the tab over', connection.opening.then(resetForRound)).catch(() => {});
  }

  /** Ends the connection to a round's tab, unless a command is using it. The next command connects again. */
  async releaseUnused(tabId: number): Promise<void> {
    const targetId = this.byTarget.size > 0 && (await lastTargetOf(this.services.store, tabId));
    const connection = targetId ? this.byTarget.get(targetId) : undefined;
    void connection?.opening.then((tab) => connection.users === 0 && tab.release()).catch(() => {});
  }

  private connect(task: PageTask): Connection {
    const connection: Connection = { opening: this.open(task), users: 0 };
    const forget = (): void => {
      clearTimeout(connection.idle);
      this.byTarget.delete(task.targetId);
    };
    connection.opening.then(
      (tab) => (tab.ended.aborted ? forget() : tab.ended.addEventListener('abort', forget)),
      forget,
    );
    this.byTarget.set(task.targetId, connection);
    return connection;
  }

  private async open({ profile, targetId }: PageTask): Promise<CommandTab> {
    const { store, paths, settings } = this.services;
    const tab = await CommandTab.open({
      hubSocket: paths.hubSocket,
      profile,
      targetId,
      pageMs: settings.pageSeconds * 1000,
      memory: await readTabMemory(store, targetId),
      remember: (memory) => writeTabMemory(store, targetId, memory),
    });
    try {
      // These record from now on, so that the first command's effects are not missed.
      requestsOf(tab);
      frameLoadsOf(tab);
      networkOf(tab);
      downloadsOf(tab);
      await Promise.all([tab.unlessDialog(secretsOf(tab).ready), consoleOf(tab).ready]);
    } catch (error) {
      tab.release();
      throw error;
    }
    // A tab that has only just been opened may have no document yet.
    await tab.unlessDialog(
      tab.page.waitForLoadState('domcontentloaded', { timeout: FIRST_DOCUMENT_MS }).catch(() => {}),
    );
    return tab;
  }
}
