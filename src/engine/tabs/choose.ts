import { rm } from 'node:fs/promises';
import { z } from 'zod';
import type { NamedTab, Round } from '../../../machines/round/record.ts';
import { SurfError } from '../../base/errors.ts';
import { redactUrl } from '../../base/secrets/redact.ts';
import type { TabChoice } from '../../contract/tabs/fields.ts';
import { readValidated } from '../../base/json-file.ts';
import { writeAtomically } from '../../base/files.ts';
import { bindingFile, projectOf, readBinding, writeBinding } from '../../home/projects.ts';
import { providerAt } from '../../providers/index.ts';
import { isSamePlace, startingPlace } from '../../providers/place.ts';
import type { Provider } from '../../providers/provider.ts';
import { storeTime } from '../../store/connection.ts';
import { keepTab } from '../../store/tabs.ts';
import { seesEveryTab } from '../profile-choice.ts';
import type { Call } from '../services.ts';
import * as open from './open-tabs.ts';
import { openReviewerWindow } from './reviewer-window.ts';

export type TabRequest = Partial<TabChoice> & { profile?: string; url?: string };

interface ChosenTab {
  tab: open.OpenTab;
  /** The address at which a round in this tab starts. */
  url: string;
  named: NamedTab;
}

const memorySchema = z.string().regex(/^(\d{1,15})?$/, "expected a tab's id and nothing else");

function toChosenTab(
  tab: open.OpenTab,
  provider: Provider,
  isNew: boolean,
  binding: NamedTab['binding'] = null,
): ChosenTab {
  const { id, url: shown, title, targetId, link, owner } = tab;
  if (owner) throw open.tabBusy(id, owner);
  const url = startingPlace(provider, shown);
  if (url) return { tab, url, named: { id, run: link.run, targetId, title, isNew, binding } };
  const details = { tab_id: id, url: redactUrl(shown), title: redactUrl(title) };
  const message = `Tab ${id} is at ${details.url}, which is not a conversation, a project or the new-chat page of ${provider.title}.`;
  throw new SurfError('tab_foreign', message, { details });
}

async function namedTab(call: Call, provider: Provider, choice: TabRequest): Promise<ChosenTab> {
  const { tab_id, tab_url, expect_url, expect_title, distrust_id } = choice;
  const tabs = await open.openTabs(call, choice.profile);
  const tab = tab_id === undefined ? open.tabAt(tabs, provider, tab_url!) : open.requireTab(tabs, tab_id);
  if (expect_url !== undefined) open.assertAsExpected(tab, provider, { expect_url });
  const found = toChosenTab(tab, provider, false);
  open.assertAsExpected(tab, provider, choice);
  const ids = tabs.filter(({ owner, url }) => !owner && startingPlace(provider, url)).map(({ id }) => id);
  if (!distrust_id || ids.length === 1 || (tab_url ?? expect_url ?? expect_title)) return found;
  const message = `${ids.length} tabs are on ${provider.title}, so an id alone does not show that ${tab.id} is the one meant.`;
  throw new SurfError('ambiguous_tab', message, { details: { tab_ids: ids } });
}

/** Opens a tab. A project's gets its own window and stays open; any other is closed once it has long been idle. */
async function createdTab(
  call: Call,
  provider: Provider,
  choice: TabRequest,
  binding: NamedTab['binding'],
): Promise<ChosenTab> {
  const url = startingPlace(provider, choice.url ?? provider.newChatUrl);
  if (!url) throw new SurfError('bad_usage', `${choice.url} is not a place to start a chat on ${provider.title}.`);
  const tab = await (binding?.kind === 'project' ? openReviewerWindow : open.openSiteTab)(call, choice.profile, url);
  if (binding?.kind === 'project') await writeBinding(binding.file, { tabId: tab.id, url });
  else await keepTab(call.store, tab.profile, tab.targetId, await storeTime(call.store));
  if (binding?.kind === 'memory') await writeAtomically(binding.file, `${tab.id}\n`);
  return toChosenTab(tab, provider, true, binding);
}

async function projectTab(call: Call, provider: Provider, choice: TabRequest, project: string): Promise<ChosenTab> {
  const binding = { kind: 'project', file: bindingFile(call.paths, project) } as const;
  const bound = readBinding(binding.file);
  if (choice.create_tab) return createdTab(call, provider, choice, binding);
  if (!bound) {
    const hint = `Bind it: surf bind ${project} --tab-id N, or --create-tab`;
    throw new SurfError('unknown_project', `The project ${project} is not bound to a tab.`, { hint });
  }
  const stale = (why: string): SurfError =>
    new SurfError('binding_stale', `The project ${project} is bound to tab ${bound.tabId}, which ${why}.`, {
      details: { project, file: binding.file, tab_id: bound.tabId, url: bound.url },
      hint: `Bind it again: surf bind ${project} --tab-id N, or --create-tab${bound.url ? ` --url ${bound.url}` : ''}`,
    });
  const tab = open.tabWithId(await open.openTabs(call, choice.profile), bound.tabId);
  if (!tab) {
    if (choice.repair === 'reopen' && bound.url)
      return createdTab(call, provider, { ...choice, url: bound.url }, binding);
    if (choice.repair !== 'forget' || !(await seesEveryTab(call, choice.profile))) throw stale('is not open');
    await rm(binding.file);
    throw stale('is not open. The binding has been removed');
  }
  if (bound.url && !isSamePlace(provider, bound.url, tab.url))
    throw stale(`has moved from ${bound.url} to ${redactUrl(tab.url)}`);
  open.assertAsExpected(tab, provider, choice);
  return toChosenTab(tab, provider, false, binding);
}

async function rememberedTab(call: Call, provider: Provider, choice: TabRequest, file: string): Promise<ChosenTab> {
  const binding = { kind: 'memory', file } as const;
  const id = readValidated(file, memorySchema, (text) => text.trim());
  const tab = id ? open.tabWithId(await open.openTabs(call, choice.profile), Number(id)) : undefined;
  const isUsable = tab && !tab.owner && startingPlace(provider, tab.url);
  return isUsable ? toChosenTab(tab, provider, false, binding) : createdTab(call, provider, choice, binding);
}

const isExplicit = ({ tab_id, tab_url }: TabRequest): boolean => tab_id !== undefined || tab_url !== undefined;

/** The project that the flags mean. If they name a tab or ask for one, the folders are not searched for a mapping. */
function projectIn(choice: TabRequest): string | undefined {
  if (isExplicit(choice)) return undefined;
  return choice.project ?? (choice.project_from && !choice.create_tab ? projectOf(choice.project_from) : undefined);
}

/** The provider of the tab or project that the flags name, for a command that is given no provider. */
export async function providerOfTab(call: Call, choice: TabRequest): Promise<Provider> {
  const { url, tab_url, expect_url, tab_id, profile } = choice;
  const named = url ?? tab_url ?? expect_url;
  if (named !== undefined) return providerAt(named);
  if (tab_id !== undefined) return providerAt(open.tabWithId(await open.openTabs(call, profile), tab_id)?.url);
  const project = projectIn(choice);
  return providerAt(
    (project && readBinding(bindingFile(call.paths, project))?.url) || undefined,
    call.settings.provider,
  );
}

/**
 * Finds or opens the tab that the flags name, and refuses if in doubt. Undefined if the round gets a tab of its own.
 */
export async function chooseTab(call: Call, provider: Provider, choice: TabRequest): Promise<ChosenTab | undefined> {
  const refuse = (message: string): SurfError => new SurfError('bad_usage', message, { hint: 'See: surf tab.list' });
  const project = projectIn(choice);
  const isOpenAlready = isExplicit(choice) || (project !== undefined && !choice.create_tab);
  if (isExplicit(choice) && choice.create_tab) throw refuse('Name an open tab or ask for a new one, not both.');
  if (isOpenAlready && choice.url) throw refuse('--url is for a new tab. For an open one, use --expect-url.');
  if (!isOpenAlready && (choice.expect_url ?? choice.expect_title))
    throw refuse('--expect-url and --expect-title need an open tab to check: name one with --tab-id.');

  if (isExplicit(choice)) return namedTab(call, provider, choice);
  if (project !== undefined) return projectTab(call, provider, choice, project);
  const memory = choice.create_tab ? undefined : choice.otherwise?.remember;
  if (memory) return rememberedTab(call, provider, choice, memory);
  if (choice.create_tab || choice.otherwise) return createdTab(call, provider, choice, null);
  if (!choice.project_from) return undefined;
  throw new SurfError(
    'bad_usage',
    `No tab is named, and no project is mapped to ${choice.project_from} or a folder above it.`,
    {
      hint: 'Give --tab-id or --create-tab, or map a project: surf bind NAME --dir DIR',
    },
  );
}

/** Moves a project's binding to the round's conversation, which is new after a new chat or a rollover. */
export async function updateProjectBinding({ request: { tab, url }, conversation }: Round): Promise<void> {
  if (tab?.binding?.kind !== 'project' || !conversation || conversation.url === url) return;
  const bound = readBinding(tab.binding.file);
  if (bound?.tabId === tab.id) await writeBinding(tab.binding.file, { tabId: tab.id, url: conversation.url });
}
