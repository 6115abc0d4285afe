import { randomBytes } from 'node:crypto';
import { perTab } from '../../../src/browser/sessions/command-tab.ts';
import { SurfError } from '../../../src/base/errors.ts';
import type { perceptionCommands } from '../../../src/contract/page/perception.ts';
import type { RankedElement, SceneFacts } from '../../../src/contract/page/perception-views.ts';
import { savePicture, originOf, viewportOf, withScreenshotLock } from '../screenshot.ts';
import type { PageCall, PageHandlers } from '../page-call.ts';
import { deltaOf, notesOf, oneLinerOf, summaryOf } from '../perception-text.ts';

const KEPT_STATES = 5;

/** A tab's recent state tokens. The page keeps their elements; what must outlast the page is kept here. */
const statesOf = perTab(() => ({
  prefix: `st_${randomBytes(3).toString('hex')}_`,
  count: 0,
  kept: new Map<string, SceneFacts>(),
}));

async function takeSurvey({ tab, frame }: PageCall, most: number, since: string | undefined, reveal: boolean) {
  const states = statesOf(tab);
  const before = since === undefined ? undefined : states.kept.get(since);
  if (since !== undefined && !before)
    throw new SurfError('unknown_state', `${since} is not one of this tab's last ${KEPT_STATES} state tokens.`);
  const token = `${states.prefix}${++states.count}`;
  const survey = await tab.script(frame, 'perceive', { most, token, since, live: [...states.kept.keys()], reveal });
  states.kept.set(token, survey.facts);
  for (const old of [...states.kept.keys()].slice(0, -KEPT_STATES)) states.kept.delete(old);
  return { survey, stateToken: token, delta: before && deltaOf(before, survey) };
}

async function annotate(call: PageCall, elements: RankedElement[], input: Parameters<typeof savePicture>[2]) {
  const { tab, page, frame } = call;
  const legend = elements.filter(({ location, status }) => !/fold|offscreen/.test(location) && status !== 'covered');
  const png = await withScreenshotLock(call, () => viewportOf(call));
  const picture = await tab.script(page.mainFrame(), 'annotate', png, legend, await originOf(frame));
  const { path, base64 } = await savePicture(picture, 'png', input);
  return { path, annotatedScreenshot: base64, legend };
}

export const perceptionHandlers: PageHandlers<typeof perceptionCommands> = {
  async perceive(input, call) {
    const { survey, stateToken, delta } = await takeSurvey(call, input.max_annotations, input.since, input.reveal);
    const { facts, viewport, topElements, clusters } = survey;
    if (facts.pageType === 'blank' && (await call.tab.script(call.frame, 'otherDocument'))?.kind === 'pdf')
      call.warn('This is a PDF. For its text: surf page.text');
    const scene = { ...facts, oneLiner: oneLinerOf(facts), summary: summaryOf(survey, delta), delta };
    const picture = input.annotate && (await annotate(call, topElements, input));
    return { ok: true, scene, viewport, topElements, clusters, stateToken, ...picture };
  },
  async annotate(input, call) {
    const options = { most: input.max_annotations, inViewOnly: true, reveal: input.reveal };
    const { topElements } = await call.tab.script(call.frame, 'perceive', options);
    return { ok: true, ...(await annotate(call, topElements, input)) };
  },
  async 'scene.diff'({ token, since = token, reveal }, call) {
    if (since === undefined)
      throw new SurfError('bad_usage', 'Give a state token.', { hint: 'Get one from: surf perceive' });
    const { survey, stateToken, delta } = await takeSurvey(call, 0, since, reveal);
    return { ok: true, oneLiner: oneLinerOf(survey.facts), notes: notesOf(survey), delta: delta!, stateToken };
  },
};
