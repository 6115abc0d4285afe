import { statSync } from 'node:fs';
import { misuse, SurfError } from '../../base/errors.ts';
import { readValidated } from '../../base/json-file.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import type { Box } from '../../contract/page/read-views.ts';
import { bundleView, type Bundle, type Glance, type REGIONS } from '../../contract/page/vision.ts';
import type { Handler } from '../../engine/services.ts';
import { namedModel } from '../../semantic/models/index.ts';
import { aimBySight } from '../../semantic/vision/aim.ts';
import { pinTarget } from './assist.ts';

const STABLE_VIEWPORT = '1440x900';
const MAX_BUNDLE_BYTES = 32 * 2 ** 20;

/** Each region, in fractions of the viewport. */
const regions: Record<(typeof REGIONS)[number] | 'all', Box> = {
  all: { x: 0, y: 0, width: 1, height: 1 },
  'left-panel': { x: 0, y: 0, width: 1 / 3, height: 1 },
  'center-map': { x: 1 / 4, y: 0, width: 3 / 4, height: 1 },
  'top-bar': { x: 0, y: 0, width: 1, height: 1 / 5 },
};

/** Checks `--clip` and `--region`, and gives the function that finds their area in a viewport. */
function areaFinder({ clip, region }: ParsedInputOf<'vision-click'>): (viewport: Glance['viewport']) => Box {
  if (!clip) {
    const part = regions[region ?? 'all'];
    return ({ width, height }) => ({
      x: part.x * width,
      y: part.y * height,
      width: part.width * width,
      height: part.height * height,
    });
  }
  if (region) throw misuse('vision-click', 'Give --clip or --region, not both.');
  const numbers = /^(\d+)[ ,](\d+)[ ,]([1-9]\d*)[ ,]([1-9]\d*)$/.exec(clip.join(' '));
  if (!numbers) throw misuse('vision-click', '--clip takes four whole numbers: X Y W H.');
  const [x, y, width, height] = numbers.slice(1).map(Number) as [number, number, number, number];
  return (viewport) => {
    if (x >= viewport.width || y >= viewport.height)
      throw misuse(
        'vision-click',
        `--clip lies outside the viewport, which is ${viewport.width} × ${viewport.height}.`,
      );
    return { x, y, width: Math.min(width, viewport.width - x), height: Math.min(height, viewport.height - y) };
  };
}

function readBundle(file: string): Bundle {
  const stats = statSync(file, { throwIfNoEntry: false });
  const bundle = stats?.isFile() && stats.size <= MAX_BUNDLE_BYTES && readValidated(file, bundleView);
  if (bundle) return bundle;
  throw new SurfError('input_unreadable', `${file} is not the file of a bundle.`, {
    hint: 'Make one: surf observe-bundle --boxes --json > FILE',
  });
}

const visionClick: Handler<'vision-click'> = async (input, call) => {
  const areaIn = areaFinder(input);
  const bundle = input.bundle === undefined ? undefined : readBundle(input.bundle);
  const model = await namedModel(call, input.model);
  if (!model?.takesImages)
    throw new SurfError(
      'provider_not_configured',
      `vision-click needs a model that sees${model ? `, and ${model.model} does not` : ''}.`,
      {
        hint: 'Choose one, such as --model clef: see docs/models.md. Or click by a ref from: surf read',
      },
    );
  const target = await pinTarget(input, call);
  const [width, height] = (input.viewport ?? (input.prepare_stable ? STABLE_VIEWPORT : undefined))?.split('x') ?? [];
  if (width && height) await call.run('emulate.viewport', { ...target, width, height });

  const aim = await aimBySight(
    {
      model,
      description: input.description,
      glance: (request) => call.run('page.glance', { ...target, ...request }),
      signal: call.signal,
    },
    {
      areaIn,
      bundle,
      allowedRefs: input.allow_ref.map((ref) => ref.replace('@', '')),
      mayBeUnsure: input.verify_before_click,
    },
  );
  const report = await call.run('click', { ...target, ...(aim.ref ? { ref: aim.ref } : aim.point), dbl: input.double });
  return { ...report, ...aim, provider: model.provider, model: model.model };
};

export const visionHandlers = { 'vision-click': visionClick };
