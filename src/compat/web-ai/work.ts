import { modeFields } from '../../contract/rounds/modes.ts';
import { defineCompatCommand, roundTraits } from '../compat-command.ts';
import { queueInSession, reportSent, sendFlags, timeoutMs } from './send.ts';

export const work = defineCompatCommand({
  name: 'web-ai work send',
  summary: "Start a task in Work, and print its session's id.",
  example: 'surf web-ai work send --prompt "Analyze this repository" --power 4',
  ...roundTraits.once,
  input: sendFlags.omit({ session: true, model: true, family: true, effort: true }).extend({ power: modeFields.power }),
  run: async ({ power, ...flags }, host) =>
    reportSent(flags, await queueInSession(flags, timeoutMs(flags), host, { work: true, power }), host),
});
