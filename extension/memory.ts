/** What is known of this run's tabs. Not in `storage.session`, which a reload of the extension wipes. */
interface Stored {
  run: string;
  /** The person has taken these back. */
  taken: number[];
  /** The person's own tabs, which are in a group of ours only while we drive them. */
  borrowed: number[];
}

type List = 'taken' | 'borrowed';

const blank = (run: string): Stored => ({ run, taken: [], borrowed: [] });
const stored = chrome.storage.local.get<{ tabs?: Stored }>('tabs').then(({ tabs = blank('') }) => tabs);

export async function recall(list: List): Promise<number[]> {
  return (await stored)[list];
}

export async function remember(list: List, tabId: number, isListed: boolean): Promise<void> {
  const tabs = await stored;
  tabs[list] = [...tabs[list].filter((other) => other !== tabId), ...(isListed ? [tabId] : [])];
  await chrome.storage.local.set({ tabs });
}

/** A tab's id means nothing in another run of the browser. */
export async function beginRun(run: string): Promise<void> {
  const tabs = await stored;
  if (tabs.run !== run) await chrome.storage.local.set({ tabs: Object.assign(tabs, blank(run)) });
}

export async function profileId(renew: boolean): Promise<string> {
  const { id } = await chrome.storage.local.get<{ id?: string }>('id');
  if (id && !renew) return id;
  const minted = crypto.randomUUID();
  await chrome.storage.local.set({ id: minted });
  return minted;
}
