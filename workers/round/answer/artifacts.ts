import { extname } from 'node:path';
import { matches, type Artifact } from '../../../machines/round/modes.ts';
import type { Problem } from '../../../machines/round/problems.ts';
import { interceptDownload } from '../../../src/browser/injected/chat/download.ts';
import { failureOf } from '../../../src/base/errors.ts';
import { MAX_ARTIFACTS } from '../../../src/base/limits.ts';
import { safeFileName } from '../../../src/base/files.ts';
import type { FileLink } from '../../../src/providers/products.ts';
import { download } from './download.ts';
import { apiOf, type EffectContext } from '../effect-context.ts';

const PLAN_FILES = ['PLAN.md', '00_plan.md'];
const APP = 'app.zip';

/** The id of the round's conversation. A temporary chat has one in its traffic, although it has no address. */
export const conversationIdOf = ({ round, network }: EffectContext): string | null =>
  round.conversation?.id ?? network.reading.conversationId;

type ArtifactName = Pick<Artifact, 'kind' | 'name' | 'label'>;
type Failure = ArtifactName & Problem;

/** Fetches, checks and stores what a turn made, and keeps count of what it could not. */
export class ArtifactCollector {
  readonly artifacts: Artifact[] = [];
  private readonly failures: Failure[] = [];
  private readonly zipsWithoutPlan: string[] = [];

  constructor(private readonly context: EffectContext) {}

  get warnings(): string[] {
    return this.failures.map(({ message }) => message);
  }

  async images(urls: string[]): Promise<void> {
    for (const [index, url] of urls.entries())
      await this.take({ kind: 'image', name: `image-${index + 1}` }, async () => url);
  }

  /** Fetches an app builder's zip. The page offers only the current app, which is this turn's if no later turn exists. */
  async app(isLatest: boolean): Promise<void> {
    const { tab, provider, pageMs } = this.context;
    const steps = provider.products.exportSteps;
    if (!steps) return;
    const wanted = { kind: 'file', name: APP } as const;
    const address = async () => (await tab.inPage(interceptDownload, { steps, waitMs: pageMs / 2 })) ?? undefined;
    if (isLatest) await this.take(wanted, address);
    else this.failures.push({ ...wanted, code: 'artifact_missing', message: 'A later prompt has changed the app.' });
  }

  /** Fetches the linked files. Those that the round needs come first, so that the limit on their number spares them. */
  async files(links: FileLink[]): Promise<void> {
    const { context } = this;
    const conversationId = conversationIdOf(context);
    const isNeeded = (link: FileLink): number =>
      Number(!!context.round.request.modes?.needsFiles?.some((pattern) => matches(pattern, link)));
    for (const link of links.toSorted((one, other) => isNeeded(other) - isNeeded(one))) {
      await this.take(
        { kind: 'file', name: safeFileName(link.name), label: link.label.slice(0, 200).toWellFormed() },
        async () =>
          conversationId ? context.provider.products.downloadUrl(apiOf(context), conversationId, link) : undefined,
      );
    }
  }

  async keep(wanted: ArtifactName, bytes: Buffer, type: string | null): Promise<void> {
    const ending = extname(wanted.name);
    const isTaken = (name: string): boolean =>
      this.artifacts.some((one) => one.name.toLowerCase() === name.toLowerCase());
    let { name } = wanted;
    for (let number = 2; isTaken(name); number++)
      name = `${wanted.name.slice(0, wanted.name.length - ending.length)}-${number}${ending}`;
    try {
      this.artifacts.push({ ...wanted, ...(await this.context.keepFile(name, bytes)), type });
    } catch (error) {
      const { code, message } = failureOf(error);
      if (code !== 'file_too_large') throw error;
      this.failures.push({ ...wanted, code: 'artifact_refused', message });
    }
  }

  /** The problem for the first image, file or plan that the round requires and lacks. */
  unmetNeed(needsImage: boolean): Problem | undefined {
    const { needsFiles = [], needsPlan } = this.context.round.request.modes ?? {};
    const lack = (isIt: (one: ArtifactName) => boolean, what: string): Problem | undefined => {
      const failure = this.failures.find(isIt);
      if (failure) return { code: failure.code, message: failure.message };
      const names = this.artifacts.map(({ name }) => name).join(', ');
      const message = `The answer has no ${what}.${names && ` It has: ${names}.`}`;
      return this.artifacts.some(isIt) ? undefined : { code: 'artifact_missing', message };
    };
    const [zip] = needsPlan ? this.zipsWithoutPlan : [];
    return [
      needsImage ? lack(({ kind }) => kind === 'image', 'generated image') : undefined,
      ...[...needsFiles, ...(this.context.provider.products.exportSteps ? [APP] : [])].map((pattern) =>
        lack((one) => one.kind === 'file' && matches(pattern, one), `file that matches "${pattern}"`),
      ),
      zip
        ? ({ code: 'plan_missing', message: `${zip} has no ${PLAN_FILES.join(' or ')} at its root.` } as const)
        : undefined,
    ].find(Boolean);
  }

  private async take(wanted: ArtifactName, address: () => Promise<string | undefined>): Promise<void> {
    const lose = (code: Problem['code'], why: string): void =>
      void this.failures.push({ ...wanted, code, message: `${wanted.name} was not kept: ${why}.` });
    if (this.artifacts.length + this.failures.length >= MAX_ARTIFACTS)
      return lose('artifact_refused', `a round fetches at most ${MAX_ARTIFACTS} files`);
    const bytes = await download(this.context, address);
    if (!Buffer.isBuffer(bytes)) return lose(bytes.isFinal ? 'artifact_refused' : 'download_failed', bytes.flaw);
    const { inspectDownload } = await import('../../../src/base/file-type.ts');
    const found = await inspectDownload(bytes, wanted.kind === 'image' ? null : wanted.name);
    if ('flaw' in found) return lose('artifact_refused', found.flaw);
    if (found.entries && !found.entries.some((entry) => PLAN_FILES.includes(entry)))
      this.zipsWithoutPlan.push(wanted.name);
    const name = wanted.kind === 'image' ? `${wanted.name}.${found.extension}` : wanted.name;
    await this.keep({ ...wanted, name }, bytes, found.type);
  }
}
