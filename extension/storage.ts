/** What is known of the tabs since the browser started. It is not in `storage.session`, which a reload wipes. */
interface Stored {
  run: string;
  /** The tabs that the person has taken back from surf. */
  taken: number[];
  /** Those of them that were taken by cancelling Chrome's debugging bar. */
  cancelled: number[];
  /** The open tabs that surf opened. */
  opened: number[];
  /** The person's own tabs, which are in a group of ours only while we drive them. */
  borrowed: number[];
}

type List = Exclude<keyof Stored, 'run'>;

const blank = (run: string): Stored => ({ run, taken: [], cancelled: [], opened: [], borrowed: [] });
const stored = chrome.storage.local.get<{ tabs?: Stored }>('tabs').then(({ tabs }) => ({ ...blank(''), ...tabs }));

export async function storedTabs(list: List): Promise<number[]> {
  return (await stored)[list];
}

export async function setListed(list: List, tabId: number, isListed: boolean): Promise<void> {
  const tabs = await stored;
  if (tabs[list].includes(tabId) === isListed) return;
  tabs[list] = [...tabs[list].filter((other) => other !== tabId), ...(isListed ? [tabId] : [])];
  await chrome.storage.local.set({ tabs });
}

/** Forgets the stored tabs if the browser has restarted, since their ids then mean nothing. */
export async function beginRun(run: string): Promise<void> {
  const tabs = await stored;
  if (tabs.run !== run) await chrome.storage.local.set({ tabs: Object.assign(tabs, blank(run)) });
}

/** An id for this run of the browser, for when the host cannot give one. Only a reload by hand changes it early. */
export async function ownRunId(): Promise<string> {
  const { run } = await chrome.storage.session.get<{ run?: string }>('run');
  if (run) return run;
  const { keptRun = crypto.randomUUID() } = await chrome.storage.local.get<{ keptRun?: string }>('keptRun');
  await Promise.all([chrome.storage.session.set({ run: keptRun }), chrome.storage.local.remove('keptRun')]);
  return keptRun;
}

/** Saves that id, if there is one, since a reload wipes `storage.session`. */
export async function keepRunIdForReload(): Promise<void> {
  const { run } = await chrome.storage.session.get<{ run?: string }>('run');
  if (run) await chrome.storage.local.set({ keptRun: run });
}

export async function profileId(renew: boolean): Promise<string> {
  const { id } = await chrome.storage.local.get<{ id?: string }>('id');
  if (id && !renew) return id;
  const minted = crypto.randomUUID();
  await chrome.storage.local.set({ id: minted });
  return minted;
}
