import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { failureOf, misuse, SurfError } from '../../base/errors.ts';
import type { OutputOf } from '../../contract/index.ts';
import {
  bindingFile,
  planMapping,
  projectNames,
  readBinding,
  writeBinding,
  type Binding,
} from '../../home/projects.ts';
import { providerAt } from '../../providers/index.ts';
import { stopKeeping } from '../../store/tabs.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { chooseTab, providerOfTab } from '../../engine/tabs/choose.ts';

type Project = OutputOf<'bind'>['projects'][number];

async function describe(call: Call, name: string, profile: string | undefined): Promise<Project> {
  const file = bindingFile(call.paths, name);
  let bound: Binding | undefined;
  let status = 'ready';
  try {
    bound = readBinding(file);
    await chooseTab(call, providerAt(bound?.url ?? undefined), { project: name, profile });
  } catch (error) {
    if (!(error instanceof SurfError)) throw error;
    status = failureOf(error).code;
  }
  return { name, file, tab_id: bound?.tabId ?? null, url: bound?.url ?? null, status };
}

const bind: Handler<'bind'> = async ({ name, dir, remove, ...choice }, call) => {
  const namesTab = Object.entries(choice).some(([field, value]) => value && field !== 'profile');
  if (name === undefined ? namesTab || dir || remove : remove && (namesTab || dir))
    throw misuse('bind', name ? '--remove goes alone.' : 'Name the project.');
  if (name === undefined)
    return { projects: await Promise.all(projectNames(call.paths).map((one) => describe(call, one, choice.profile))) };

  const file = bindingFile(call.paths, name);
  if (!namesTab && !existsSync(file))
    throw new SurfError('unknown_project', `The project ${name} is not bound to a tab.`);
  if (remove) {
    await rm(file);
    return { projects: [{ name, file, tab_id: null, url: null, status: 'removed' }] };
  }
  readBinding(file);
  const writeMapping = dir === undefined ? undefined : planMapping(dir, name);
  const provider = await providerOfTab(call, { ...choice, project: name });
  const chosen = namesTab ? await chooseTab(call, provider, { ...choice, project: name }) : undefined;
  if (chosen) {
    await writeBinding(file, { tabId: chosen.tab.id, url: chosen.url });
    await stopKeeping(call.store, chosen.tab.profile, chosen.tab.targetId);
  }
  await writeMapping?.();
  const bound = chosen && { name, file, tab_id: chosen.tab.id, url: chosen.url, status: 'ready' };
  return { projects: [bound ?? (await describe(call, name, choice.profile))] };
};

export const bindHandlers = { bind };
