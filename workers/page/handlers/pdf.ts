import { messageOf, SurfError } from '../../../src/base/errors.ts';
import { reportingWriteErrors, writeAtomically } from '../../../src/base/files.ts';
import { assertWritable } from '../../../src/client/paths.ts';
import type { pdfCommands } from '../../../src/contract/page/pdf.ts';
import type { PageHandlers } from '../page-call.ts';
import { withScreenshotLock } from '../screenshot.ts';

export const pdfHandlers: PageHandlers<typeof pdfCommands> = {
  async 'page.pdf'({ output, paper, landscape, background, scale, pages }, call) {
    assertWritable(output, 'file');
    if ((await call.page.evaluate('document.contentType')) === 'application/pdf')
      throw new SurfError('bad_usage', 'The tab shows a PDF already.', {
        hint: 'Save it as it is: surf page.fetch URL --out FILE',
      });
    const options = { format: paper, preferCSSPageSize: !paper, printBackground: background, pageRanges: pages };
    const print = (): Promise<Buffer> => call.page.pdf({ ...options, landscape, scale, tagged: true });
    const content = await withScreenshotLock(call, print).catch((error: unknown) => {
      if (/page range/i.test(messageOf(error))) throw new SurfError('bad_usage', `The page has no pages ${pages}.`);
      if (!/printToPDF.*print/i.test(messageOf(error))) throw error;
      throw new SurfError('page_error', 'The browser could not print the page.', {
        hint: 'Try: surf screenshot --full-page',
      });
    });
    call.signal.throwIfAborted();
    await reportingWriteErrors(output, undefined, () => writeAtomically(output, content));
    return { path: output, bytes: content.length };
  },
};
