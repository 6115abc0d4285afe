import { noParser } from '../../../src/providers/wire/reader.ts';
import type { EffectContext } from '../effect-context.ts';
import { isBorrowed } from '../named-tab.ts';
import { conversationIn, loadConversation } from '../navigation.ts';

/**
 * Loads the conversation again if the recording was lost while the page lived on, and returns whether its stored copy
 * has the finished answer. That copy is the exact text, which the rendered page is not.
 */
export async function reloadForStoredAnswer(context: EffectContext): Promise<boolean> {
  const { network, provider, tab } = context;
  if (network.isRecording || provider.wire.parseStored === noParser || isBorrowed(context)) return false;
  // Another extension may put its frame in at every load, which cuts the recording off again.
  if (tab.wasEvicted && context.round.counts.setbacks > 1) return false;
  const snapshot = await tab.script('look');
  const conversation = conversationIn(context, snapshot);
  // If the load fails, the text is still in hand, but images and files would be gone with the page.
  if (!conversation || snapshot.turn?.images.length || snapshot.turn?.hasFiles) return false;
  await loadConversation(context, conversation);
  return (await network.update()).reading.status === 'finished';
}
