import { setTimeout as sleep } from 'node:timers/promises';
import {
  asFields,
  assertAbsolutePaths,
  browserCommandNamed,
  textForPrograms,
} from '../../contract/browser-commands.ts';
import { parseInput } from '../../contract/parse-input.ts';
import { isTimerLength, parseDuration } from '../../contract/duration.ts';
import { failureOf, misuse, SurfError } from '../../base/errors.ts';
import type { CommandName, OutputOf } from '../../contract/index.ts';
import { withTabResolved, actionInput } from '../../contract/page/batch-input.ts';
import type { Handlers } from '../../engine/services.ts';

const WAIT_MS = 10_000;

function failedAt(index: number, error: unknown, steps: OutputOf<'batch'>['steps']): SurfError {
  const { code, message, hint, details } = failureOf(error);
  const done = steps.length === 0 ? '' : ` Those before it have been done.`;
  return new SurfError(code, `Action ${index + 1}: ${message}${done}`, { hint, details: { ...details, steps } });
}

export const sequenceHandlers = {
  async wait({ duration, words, ms, text, human, pixel_change, timeout, ...target }, call) {
    const ways = [text ?? duration, ms, human || undefined, pixel_change || undefined].filter(
      (way) => way !== undefined,
    );
    if (ways.length !== 1 || (text === undefined && words.length > 0))
      throw misuse('wait', 'Give one of: seconds, an element, --text, --human, --pixel-change.');
    if (human) return call.run('wait.human', { ...target, timeout });
    const bounded = { ...target, timeout: timeout ?? WAIT_MS };
    if (pixel_change) return call.run('wait.pixels', bounded);
    if (text !== undefined)
      return call.run('wait.text', { ...bounded, text: [text, duration ?? '', ...words].join(' ') });
    const pause = ms ?? parseDuration(duration!);
    if (Number.isNaN(pause)) return call.run('wait.element', { ...bounded, target: duration });
    if (!isTimerLength(pause)) throw new SurfError('bad_usage', 'A wait may last 24 days at most.');
    await sleep(pause, undefined, { signal: call.signal });
    return { saw: 'Waited.', waited_ms: pause };
  },

  async batch({ actions, ...flags }, call) {
    if (!actions) throw misuse('batch', 'Give --actions.');
    const shared = await withTabResolved(flags, (target) => call.run('tab.current', target));
    const steps: OutputOf<'batch'>['steps'] = [];
    // Every action is parsed before the first one runs.
    const planned = actions.map(({ type, ...own }, index) => {
      try {
        const command = browserCommandNamed(type, 'See: surf --help-full');
        const input = actionInput(Object.keys(command.input.shape), asFields(command, own), shared, index === 0);
        assertAbsolutePaths(command, input);
        parseInput(command, input);
        return { command, input };
      } catch (error) {
        throw failedAt(index, error, steps);
      }
    });
    for (const [index, { command, input }] of planned.entries()) {
      const result = await call.run(command.name as CommandName, input).catch((error: unknown) => {
        throw failedAt(index, error, steps);
      });
      steps.push({
        type: command.name,
        result,
        text: textForPrograms(command, result, input) ?? JSON.stringify(result),
      });
    }
    return { steps };
  },
} satisfies Handlers;
