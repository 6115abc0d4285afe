import { consoleOf, redactMessage } from '../../../src/browser/sessions/inspect/console-log.ts';
import { redactorFor } from '../../../src/browser/sessions/inspect/redactor.ts';
import { visibleUnder } from '../../../src/browser/sessions/provenance.ts';
import type { evidenceCommands } from '../../../src/contract/page/evidence.ts';
import { messageLine } from '../../../src/contract/page/logs-text.ts';
import { writePrivately } from '../../../src/base/files.ts';
import { withTimeout } from '../../../src/base/time.ts';
import type { PageHandlers } from '../page-call.ts';

const MAX_MESSAGES = 10;

export const evidenceHandlers: PageHandlers<typeof evidenceCommands> = {
  async 'page.evidence'(input, { tab, task, timeoutMs }) {
    // A page that is hung, or held by a dialog, has no picture to give. Its console is still worth having.
    const taking = tab.dialog ? undefined : withTimeout(timeoutMs, 'The picture', tab.send('Page.captureScreenshot'));
    const picture = await taking?.catch(() => undefined);
    if (picture) await writePrivately(input.output, Buffer.from(picture.data, 'base64'));
    const redactor = await redactorFor(tab, input);
    const messages = consoleOf(tab)
      .items.filter(visibleUnder(task.policies))
      .filter(({ level }) => level === 'error' || level === 'warn');
    return {
      screenshot: picture ? input.output : null,
      console: messages.slice(-MAX_MESSAGES).map((message) => messageLine(redactMessage(message, redactor))),
    };
  },
};
