import { z } from 'zod';
import { defineCommand, internal, presets } from '../define.ts';
import { ms, plainText, positiveNumber, repeated, text, toggle } from '../fields.ts';
import { withTarget } from '../tabs/fields.ts';
import { stepFields, stepView } from './semantic-step.ts';
import * as views from './semantic-views.ts';

const traits = presets({ topic: 'perception', step: 'page', needsStore: false, reaches: 'pages' });

const MAX_QUERY_CHARS = 4096;
const words = (value: 'GOAL' | 'CLAIM' | 'QUERY', description: string) => text(value, description).max(MAX_QUERY_CHARS);

const modelFields = {
  model: plainText('MODEL', 'The model that decides (default: SURF_SEMANTIC_MODEL, or else words alone)').optional(),
  threshold: repeated('NAME=VALUE', 'The probability that a decision needs, such as find=0.8')
    .meta({ isPlain: true })
    .default([]),
};
const vision = toggle('Also show the model the icons of controls that have no name');

export const allowRef = z
  .array(z.string().regex(/^@?e\d+$/, 'expected a ref such as e5'))
  .max(64)
  .meta({
    value: 'REF',
    isPlain: true,
    description: 'With --allow-write, write only to this control; may be repeated',
  });

export const semanticCommands = {
  'semantic.find': defineCommand({
    summary: 'Find the control that a description means, and give its ref.',
    example: 'surf semantic.find "the settings control"',
    positionals: ['query'],
    ...traits.reads,
    input: withTarget({ query: words('QUERY', 'The control, in your own words'), ...modelFields, vision }),
    output: views.findView,
    text: views.findText,
  }),
  'semantic.verify': defineCommand({
    summary: 'Say whether the page bears out a claim.',
    example: 'surf semantic.verify "Settings were saved" --json',
    positionals: ['claim'],
    ...traits.reads,
    input: withTarget({ claim: words('CLAIM', 'What should be so'), ...modelFields }),
    output: views.verifyView,
    text: views.verifyText,
  }),
  'semantic.filter': defineCommand({
    summary: 'Give the regions of the page that are about a subject, with their controls.',
    example: 'surf semantic.filter "settings"',
    positionals: ['query'],
    printsContent: true,
    ...traits.reads,
    input: withTarget({
      query: words('QUERY', 'The subject'),
      top: positiveNumber('N', 'Give this many regions at most, up to 12').max(12).default(12),
      ...modelFields,
    }),
    output: views.filterView,
    text: views.filterText,
  }),
  'semantic.act': defineCommand({
    summary: 'Work towards a goal in a few steps: scroll, follow links and, if allowed, click and fill.',
    example: 'surf semantic.act "Open settings" --max-steps 5',
    positionals: ['goal'],
    ...traits.once,
    topic: 'act',
    input: withTarget({
      goal: words('GOAL', 'What should come about'),
      max_steps: positiveNumber('N', 'Take this many actions at most, up to 8').max(8).default(5),
      input: repeated('NAME=VALUE', 'A value to fill in, of which the model learns only the name').default([]),
      allow_write: toggle('Allow clicks and fills, which can buy, send and delete'),
      allow_ref: allowRef.default([]),
      ...modelFields,
      vision,
      timeout: ms('Begin nothing after this long, up to 120000').min(1).max(120_000).default(30_000),
    }),
    output: views.actView,
    text: views.actText,
  }),
  'semantic.step': defineCommand({
    summary: 'Take one step of a semantic workflow.',
    ...traits.once,
    ...internal,
    step: { refused: 'It belongs in a workflow file that has "semantic": { "version": 1 }. See docs/semantic.md.' },
    input: withTarget(stepFields),
    output: stepView,
  }),
};
