import { SurfError } from '../../../src/base/errors.ts';
import { evaluateIsolated } from '../../../src/browser/links/isolated-world.ts';
import { consoleOf } from '../../../src/browser/sessions/inspect/console-log.ts';
import { CHROME_MODEL_MS, type chromeModelCommands } from '../../../src/contract/page/assist.ts';
import type { PageHandlers } from '../page-call.ts';

/** A browser that does not say within this long whether it has a model is taken to have none. */
const AVAILABILITY_MS = 10_000;

/**
 * Calls the Prompt API. It runs in an isolated world, where a page's script cannot replace `LanguageModel`; an element
 * of that name is no own property of the window. `create` would download a missing model, so it needs `available`.
 */
const PROMPT_SCRIPT = `async (prompt, timeoutMs) => {
  if (!Object.hasOwn(globalThis, 'LanguageModel')) return { availability: 'unavailable' };
  const options = { expectedOutputs: [{ type: 'text', languages: ['en'] }] };
  const giveUp = new Promise((_, reject) => setTimeout(reject, ${AVAILABILITY_MS}));
  const availability = await Promise.race([LanguageModel.availability(options), giveUp]).catch(() => 'unavailable');
  if (availability !== 'available' || !prompt) return { availability };
  const signal = AbortSignal.timeout(timeoutMs);
  let session;
  try {
    const initialPrompts = [{ role: 'system', content: prompt.instructions }];
    session = await LanguageModel.create({ ...options, initialPrompts, signal });
    // A quarter of the window is left for the instructions and the reply. Older versions name these differently.
    const room = 0.75 * (session.contextWindow ?? session.inputQuota);
    const measure = session.measureContextUsage ?? session.measureInputUsage;
    let { text } = prompt;
    for (let size; text && (size = await measure?.call(session, text)) > room; )
      text = text.slice(0, Math.floor((0.95 * text.length * room) / size));
    return { availability, reply: await session.prompt(text, { signal }), was_cut: text !== prompt.text };
  } catch (error) {
    return { availability, failure: String(error), timedOut: signal.aborted };
  } finally {
    session?.destroy();
  }
}`;

interface Outcome {
  availability: string;
  reply?: string;
  was_cut?: boolean;
  failure?: string;
  timedOut?: boolean;
}

export const chromeModelHandlers: PageHandlers<typeof chromeModelCommands> = {
  async 'page.prompt'({ prompt }, { tab }) {
    consoleOf(tab).hasAskedModel = true;
    const call = `(${PROMPT_SCRIPT})(${JSON.stringify(prompt)}, ${CHROME_MODEL_MS})`;
    const { result, exceptionDetails } = await evaluateIsolated(tab.send.bind(tab), tab.targetId, 'surf-model', call);
    const { failure, timedOut, ...outcome } = exceptionDetails
      ? { availability: 'unavailable' }
      : (result.value as Outcome);
    if (failure === undefined) return outcome;
    throw new SurfError(timedOut ? 'provider_timeout' : 'provider_error', `Chrome's model failed: ${failure}`, {
      hint: 'Run the command again, or choose another model with --model.',
    });
  },
};
