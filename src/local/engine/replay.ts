import { closedAnswer, nonceOf } from '../../../machines/round/sentinel.ts';
import { failureOf } from '../../base/errors.ts';
import { injectChatScript } from '../../browser/hub/chat-script.ts';
import { linkTimes } from '../../browser/links/link.ts';
import { toMarkdown } from '../../browser/markdown.ts';
import type { Client } from '../../client/index.ts';
import type { Check } from '../../contract/views/checks.ts';
import { useSitesOf } from '../../engine/sites/abilities.ts';
import { findBrowser } from '../../home/programs.ts';
import type { Settings } from '../../home/settings.ts';
import { providerNamed } from '../../providers/index.ts';
import type { Provider } from '../../providers/provider.ts';
import { quoted, replayChecks, type Finding } from '../../providers/report/checks.ts';
import { readReport, type SiteReport } from '../../providers/report/file.ts';
import { startScratchBrowser } from '../scratch-browser.ts';

const NO_NETWORK = ['--host-resolver-rules=MAP * ~NOTFOUND', '--no-proxy-server'];

/** The answer's HTML in a saved page, as today's selectors find it, in a browser of its own that can reach nothing. */
async function answerHtmlIn(html: string, { page }: Provider, sentinel: string, settings: Settings): Promise<string> {
  const program = findBrowser(settings.chrome);
  await using browser = await startScratchBrowser(
    { program, display: 'headless', flags: NO_NETWORK },
    linkTimes(settings),
  );
  const { link } = browser;
  try {
    const { targetId } = await link.cdp.call('Target.createTarget', { url: 'about:blank' });
    const script = await injectChatScript(
      link,
      targetId,
      { page, nonce: nonceOf(sentinel) },
      settings.pageSeconds * 1000,
    );
    await script('showSavedPage', html);
    return await script('answerHtml');
  } finally {
    link.close();
  }
}

async function pageFinding(provider: Provider, { page, sentinel }: SiteReport, settings: Settings): Promise<Finding> {
  if (page === null) return { name: 'page', ok: true, detail: 'The report has none.' };
  let html: string;
  try {
    html = await answerHtmlIn(page, provider, sentinel, settings);
  } catch (error) {
    return { name: 'page', ok: true, detail: `It was not read. ${failureOf(error).message}` };
  }
  const answer = closedAnswer(toMarkdown(html), sentinel);
  if (answer !== null) return { name: 'page', ok: true, detail: quoted(answer), answer };
  const fix = `See which selector misses: surf doctor --provider ${provider.name}`;
  return { name: 'page', ok: false, detail: 'No answer that ends in the sentinel is found in it.', fix };
}

/** `surf doctor --replay`: today's readers on a saved report. It needs no engine and no network. */
export async function replayReport(file: string, { paths, configuration }: Client): Promise<Check[]> {
  const report = readReport(file);
  useSitesOf(paths);
  const provider = providerNamed(report.provider);
  return replayChecks(provider, report, await pageFinding(provider, report, configuration.settings));
}
