import { misuse, SurfError } from '../../base/errors.ts';
import { MAX_OUTPUT_BYTES } from '../../base/limits.ts';
import { messageLine } from '../../contract/page/logs-text.ts';
import { targetFields, type TargetInput } from '../../contract/tabs/fields.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { namedModel } from '../../semantic/models/index.ts';
import { noModel, readerOf, type Reader } from '../../semantic/reading/reader.ts';
import { forwarders } from './forward.ts';

const answers = () => import('../../semantic/reading/answer.ts');

/** The flags that keep a command's several calls on one tab. They reveal nothing, since a model may be sent it. */
export async function pinTarget(input: TargetInput, call: Call): Promise<TargetInput> {
  const { tab_id, tab, session, window_id, profile } = input;
  const current = await call.run('tab.current', { tab_id, tab, session, window_id, profile });
  const flags = Object.entries(input).filter(([field]) => field in targetFields);
  return { ...Object.fromEntries(flags), tab: undefined, window_id: undefined, tab_id: current.tab_id, reveal: false };
}

/** Finds the tab, and its model: that of `--model`, else Chrome's own, else that of the settings. */
async function prepare(input: TargetInput & { model?: string }, call: Call) {
  const target = await pinTarget(input, call);
  const { availability } = input.model ? { availability: undefined } : await call.run('page.prompt', target);
  if (availability !== 'available') {
    const model = await namedModel(call, input.model);
    return { target, availability, reader: model && readerOf(model, call.signal) };
  }
  const reader: Reader = {
    provider: 'chrome',
    model: "Chrome's model",
    async write(prompt) {
      const { reply, was_cut } = await call.run('page.prompt', { ...target, prompt });
      if (reply !== undefined) return { reply, wasCut: was_cut };
      throw new SurfError('provider_unavailable', "Chrome's model is no longer available.", {
        hint: 'Run the command again.',
      });
    },
  };
  return { target, availability, reader };
}

const ask: Handler<'page.ask'> = async (input, call) => {
  const { target, reader, availability } = await prepare(input, call);
  if (!reader) throw noModel('page.ask', availability);
  const { text } = await call.run('page.text', { ...target, max_bytes: MAX_OUTPUT_BYTES });
  return (await answers()).askPage(reader, input.question, text);
};

const read: Handler<'read'> = async (given, call) => {
  const { find, model, ...input } = given;
  if (find === undefined && model !== undefined) throw misuse('read', '--model goes with --find.');
  if (find === undefined) return (forwarders.read as Handler<'read'>)(given, call);
  if (input.diff || input.skeleton || input.summary || input.marks)
    throw misuse('read', '--find does not go with --diff, --skeleton, --summary or --marks.');
  const { target, reader } = await prepare(given, call);
  const whole = { all: true, text: false, offset: 0, max_nodes: undefined, max_bytes: MAX_OUTPUT_BYTES };
  const page = await call.run('read', { ...input, ...target, ...whole });
  const { controls } = await call.run('page.observe', { ...target, extent: 'controls' });
  const { findLines } = await import('../../semantic/reading/find-lines.ts');
  const { lines, ...found } = await findLines(reader, find, page.text, controls);
  const kept = lines.slice(0, input.max_nodes);
  return { ...page, text: kept.join('\n'), total_lines: kept.length, next_offset: null, found };
};

const readConsole: Handler<'console'> = async (given, call) => {
  const { ask: asked = false, model, ...input } = given;
  if (asked === false && model !== undefined) throw misuse('console', '--model goes with --ask.');
  if (asked === false) return (forwarders.console as Handler<'console'>)(given, call);
  if (input.stream) throw misuse('console', '--ask does not go with --stream. Watch for a while with --duration.');
  const { target, reader, availability } = await prepare(given, call);
  if (!reader) throw noModel('console --ask', availability);
  const isWatch = input.reload || input.duration !== undefined;
  const log = await call.run('console', { ...input, ...target, clear: input.clear && isWatch });
  const { askLog, TRIAGE } = await answers();
  const lines = log.messages.map(messageLine);
  const verdict = await askLog(reader, asked === true ? TRIAGE : asked, lines, log.earlier === 0);
  if (!input.clear || isWatch) return { ...log, ...verdict, messages: [] };
  // The log is cleared only now, so that a failed call loses nothing. What came meanwhile is shown as it is.
  const { messages } = await call.run('console', { ...input, ...target });
  const seen = new Set(log.messages.map((message) => JSON.stringify(message)));
  return { ...log, ...verdict, messages: messages.filter((message) => !seen.has(JSON.stringify(message))) };
};

/** `page.ask`, and the two page commands that a flag turns into a question for a model. */
export const assistHandlers = { 'page.ask': ask, read, console: readConsole };
