import { modeFields } from '../../contract/rounds/modes.ts';
import { roundTraits, defineCompatCommand } from '../compat-command.ts';
import { dispatch, reportSent, sendFlags, timeoutMs } from './send.ts';

export const work = defineCompatCommand({
  name: 'web-ai work send',
  summary: "Start a task in Work, and print its session's id.",
  example: 'surf web-ai work send --prompt "Analyze this repository" --power 4',
  ...roundTraits.once,
  input: sendFlags.omit({ session: true, model: true, family: true, effort: true }).extend({ power: modeFields.power }),
  run: async ({ power, ...flags }, host) =>
    reportSent(await dispatch(flags, timeoutMs(flags), host, { work: true, power }), host),
});
