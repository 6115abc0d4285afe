import type { z } from 'zod';
import * as agents from './setup/agents.ts';
import { pageText } from './rounds/context.ts';
import type { Command } from './define.ts';
import * as engine from './engine/index.ts';
import { inspectCommands } from './page/inspect.ts';
import { models } from './sites/models.ts';
import * as modes from './rounds/modes.ts';
import * as operator from './engine/operator.ts';
import { pageFetch } from './page/fetch.ts';
import { pageCommands } from './page/index.ts';
import * as panel from './panels/index.ts';
import { providers } from './sites/providers.ts';
import { sequences } from './page/sequences.ts';
import { targetCommands } from './tabs/index.ts';
import * as round from './rounds/index.ts';
import * as setup from './setup/index.ts';
import * as tabs from './tabs/site-tabs.ts';
import { workflowCommands } from './workflows/index.ts';

/** Every command, in the order that help lists them. */
export const commands = {
  ask: round.ask,
  result: round.result,
  follow: round.follow,
  status: round.status,
  rounds: round.rounds,
  watch: round.watch,
  show: round.show,
  cancel: round.cancel,
  retry: round.retry,
  recover: round.recover,
  resend: round.resend,
  delete: round.deletion,
  extract: round.extract,
  download: modes.download,
  sources: modes.sources,
  verify: round.verify,
  ...workflowCommands,
  mcp: agents.mcp,
  skills: agents.skills,
  completion: agents.completion,
  dashboard: operator.dashboard,
  login: engine.login,
  account: engine.account,
  profiles: operator.profiles,
  providers,
  models,
  'tab.list': tabs.listTabs,
  'tab.new': tabs.newTab,
  'tab.check': tabs.checkTab,
  'focus.state': tabs.focusState,
  bind: tabs.bind,
  'tab.show': operator.showTab,
  ...targetCommands,
  ...pageCommands,
  'page.fetch': pageFetch,
  ...sequences,
  ...inspectCommands,
  up: engine.up,
  down: engine.down,
  drain: operator.drain,
  service: operator.service,
  doctor: engine.doctor,
  install: setup.install,
  setup: setup.setup,
  uninstall: setup.uninstall,
  'extension.build': setup.buildExtension,
  'extension.fresh': setup.isExtensionFresh,
  'extension.reload': setup.reloadExtension,
  swlogs: setup.swlogs,
  cdp: setup.cdp,
  config: engine.config,
  logs: engine.logs,
  reap: engine.reap,
  backup: engine.backup,
  restore: engine.restore,
  demo: engine.demo,
  sim: engine.sim,
  collected: round.collected,
  evidence: round.evidence,
  files: round.files,
  stash: round.stash,
  'tab.text': pageText,
  'tab.probe': tabs.probeTab,
  'panel.ask': panel.ask,
  'panel.status': panel.status,
  'panel.result': panel.result,
  'panel.collected': panel.collected,
  'panel.watch': panel.watch,
  'panel.cancel': panel.cancel,
  'rounds.keyed': round.batch,
  'rounds.save': round.saveAnswers,
  overview: operator.overview,
  'tab.view': operator.viewTab,
  'tab.input': operator.tabInput,
  'check-site': engine.checkSite,
  'reach-browser': setup.reachBrowser,
  'review-links': setup.reviewLinks,
  'restart-extension': setup.restartExtension,
};

export type CommandName = keyof typeof commands;
export type LocalCommandName = {
  [Name in CommandName]: (typeof commands)[Name] extends { runsIn: 'caller' } ? Name : never;
}[CommandName];
/** As a caller gives it. */
export type InputOf<Name extends CommandName> = z.input<(typeof commands)[Name]['input']>;
/** As a handler gets it, with defaults filled in. */
export type ParsedInputOf<Name extends CommandName> = z.output<(typeof commands)[Name]['input']>;
export type OutputOf<Name extends CommandName> = z.output<(typeof commands)[Name]['output']>;
export type UpdateOf<Name extends CommandName> = z.output<NonNullable<(typeof commands)[Name]['update']>>;

export const allCommands: Command[] = Object.values(commands);
