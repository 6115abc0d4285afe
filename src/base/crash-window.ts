import { channel } from 'node:diagnostics_channel';

const windows = channel('surf:crash-window');

/**
 * Names a moment at which dying matters, such as `after:latch.armed` or `before:click`. It does nothing unless a
 * preloaded module subscribes to the channel, as the crash tests do in order to die there.
 */
export function crashWindow(side: 'before' | 'after', name: string): void {
  if (windows.hasSubscribers) windows.publish(`${side}:${name}`);
}
