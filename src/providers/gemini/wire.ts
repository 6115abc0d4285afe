import type { Site } from '../site.ts';
import type { Outgoing } from '../wire/types.ts';
import { pathOf, textOf } from '../wire/values.ts';
import { CHANNEL_PATH, ChannelParser, readChannelSend } from './channel.ts';
import { parseStored, parseStreamGenerate, readStreamGenerateSend, STREAM_GENERATE } from './stream-generate.ts';

const goesTo = (outgoing: Outgoing, path: string): boolean =>
  outgoing.via === 'http' && pathOf(outgoing).endsWith(path);

/** Each account has one of two transports. */
export const wire: Site['wire'] = {
  sendPath: `${STREAM_GENERATE}|^${CHANNEL_PATH}$`,
  readSend(outgoing) {
    const form = new URLSearchParams(textOf(outgoing.body));
    if (goesTo(outgoing, CHANNEL_PATH)) return readChannelSend(form);
    return goesTo(outgoing, STREAM_GENERATE) ? readStreamGenerateSend(form) : null;
  },
  parseReply: (_send, outgoing) => (goesTo(outgoing, CHANNEL_PATH) ? new ChannelParser() : parseStreamGenerate()),
  parseStored,
};
