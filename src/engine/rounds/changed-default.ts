import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { SurfError } from '../../base/errors.ts';
import { writeAtomically } from '../../base/files.ts';
import { parseJson } from '../../base/json-lines.ts';
import { isAskDefault, type askDefaults } from '../../home/ask-defaults.ts';
import type { Settings } from '../../home/settings.ts';
import type { Call } from '../services.ts';
import type { AskInput } from './plan.ts';

/*
 * A request's identity has its site, model and effort, so a command that is run again after a default has changed would
 * not attach, and would send its prompt twice. The home remembers the latest defaults, under which it is looked for too.
 */

const REMEMBERED = 8;

interface Defaults {
  values: Pick<Settings, keyof typeof askDefaults>;
  /** Those that the caller set itself. */
  own: Record<string, string>;
}

/** Each home's defaults, the latest first. Only the daemon changes them, so they are read once. */
const histories = new Map<string, Defaults[]>();

/** Notes this call's defaults, and returns the others that have been used. */
async function otherDefaults({ paths, settings, caller }: Call) {
  const file = join(paths.store, 'defaults.json');
  if (!histories.has(file)) {
    const stored = parseJson(await readFile(file, 'utf8').catch(() => ''));
    histories.set(file, histories.get(file) ?? (Array.isArray(stored) ? (stored as Defaults[]) : []));
  }
  const { provider, models, efforts } = settings;
  const own = Object.fromEntries(Object.entries(caller.settings ?? {}).filter(([name]) => isAskDefault(name)));
  const present: Defaults = { values: { provider, models, efforts }, own };
  const known = histories.get(file)!;
  const others = known.filter((one) => !isDeepStrictEqual(one, present));
  histories.set(file, [present, ...others].slice(0, REMEMBERED));
  // A round must be queued even if this cannot be written.
  if (others.length === known.length) await writeAtomically(file, JSON.stringify(histories.get(file))).catch(() => {});
  return others
    .filter(({ values }) => !isDeepStrictEqual(values, present.values))
    .map((one) => ({ settings: { ...settings, ...one.values }, isCallersChange: !isDeepStrictEqual(one.own, own) }));
}

/**
 * Refuses a request that would have attached to a job but for a changed default. A caller who has set another default
 * itself means another request, and is only told. `jobUnder` gives the job to which it attaches under these settings.
 */
export async function assertNoChangedDefault(
  call: Call,
  { again, key }: Partial<AskInput>,
  jobUnder: (settings: Settings) => Promise<string | undefined>,
  howToAskAnew = 'add --again',
): Promise<void> {
  const others = await otherDefaults(call);
  if (again || key) return;
  const found = await Promise.all(
    others.map(async (one) => ({ ...one, id: await jobUnder(one.settings).catch(() => undefined) })),
  );
  const earlier = found.find(({ id, isCallersChange }) => id && !isCallersChange) ?? found.find(({ id }) => id);
  if (!earlier || (await jobUnder(call.settings))) return;
  const what = `${earlier.id} is the same request, under another default site, model or effort.`;
  if (earlier.isCallersChange) return call.warn(`${what} It is asked anew.`);
  throw new SurfError('key_conflict', `${what} Nothing was queued.`, {
    details: { id: earlier.id },
    hint: `Collect it with \`surf result ${earlier.id} --wait\`. To ask anew, ${howToAskAnew}.`,
  });
}
