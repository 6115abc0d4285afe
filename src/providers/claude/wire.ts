import { rejectionByStatus } from '../define.ts';
import type { Parser, Wire } from '../wire/types.ts';
import { CompletionParser, parseStoredTree, readCompletionSend, resetTimeIn } from './completion.ts';
import { readTimelineSend, TimelineParser } from './timeline.ts';

/** A page loads its conversation by whichever transport the account has. */
function parseStored(isOurPrompt: (prompt: string) => boolean): Parser {
  const [timeline, tree] = [new TimelineParser(isOurPrompt), parseStoredTree(isOurPrompt)];
  return {
    open: (source) => timeline.open(source) ?? tree.open(source),
    read() {
      const reading = timeline.read();
      return reading.answerId ? reading : tree.read();
    },
  };
}

export const wire: Partial<Wire> = {
  // `PerformAction` is left out, since it also carries actions that send nothing.
  sendPath: '^/api/.*/completion$',
  readSend(outgoing) {
    if (outgoing.via !== 'http' || outgoing.method !== 'POST') return null;
    return readTimelineSend(outgoing.url, outgoing.body) ?? readCompletionSend(outgoing.url, outgoing.body);
  },
  parseReply: (send, outgoing) =>
    outgoing.via === 'http' && outgoing.url.endsWith('/completion') ? new CompletionParser() : new TimelineParser(send),
  parseStored,
  explainRejection(status, body) {
    const problem = rejectionByStatus('Claude', status);
    return problem && { ...problem, resetsAt: resetTimeIn(body) };
  },
};
