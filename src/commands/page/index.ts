import type { pageCommands } from '../../contract/page/index.ts';
import type { HandlersOf } from '../../engine/services.ts';
import { assistHandlers } from './assist.ts';
import { fetchHandlers } from './fetch.ts';
import { forwarders } from './forward.ts';
import { healthHandlers } from './health.ts';
import { loadHandlers } from './load.ts';
import { semanticHandlers } from './semantic.ts';
import { sequenceHandlers } from './sequences.ts';
import { textHandlers } from './text.ts';
import { visionHandlers } from './vision.ts';

export const pageHandlers: HandlersOf<typeof pageCommands> = {
  ...fetchHandlers,
  ...forwarders,
  ...healthHandlers,
  ...loadHandlers,
  ...semanticHandlers,
  ...sequenceHandlers,
  ...textHandlers,
  ...visionHandlers,
  // After the forwarders, since it wraps two of them.
  ...assistHandlers,
};
