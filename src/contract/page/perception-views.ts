import { z } from 'zod';
import { box, scroll } from './read-views.ts';

// The names of these fields are those that clients of SurfAgent read.

const pageType = z.enum([
  'login',
  'signup',
  'feed',
  'detail',
  'dashboard',
  'chat',
  'search_results',
  'checkout',
  'compose',
  'settings',
  'profile',
  'docs',
  'table',
  'media',
  'error_page',
  'captcha',
  'blank',
  'other',
]);
export type PageType = z.infer<typeof pageType>;

const authState = z.enum(['logged_in', 'logged_out', 'session_expired', 'unknown']);
export type AuthState = z.infer<typeof authState>;

const blocker = z.object({
  type: z.enum(['cookie_banner', 'captcha', 'auth_wall', 'paywall']),
  description: z.string(),
  /** Whether one click clears it: the one on `dismissRef`. */
  autoDismissable: z.boolean(),
  dismissRef: z.string().optional(),
});
export type Blocker = z.infer<typeof blocker>;

const rankedElement = z.object({
  number: z.int(),
  ref: z.string(),
  role: z.string(),
  name: z.string(),
  value: z.string().optional(),
  /** Such as `top-left`, `center` or `below-fold`. */
  location: z.string(),
  /** Such as `clickable`, `editable`, `unchecked`, `disabled` or `covered`. */
  status: z.string(),
  score: z.number(),
  rect: box,
});
export type RankedElement = z.infer<typeof rankedElement>;

const cluster = z.object({
  label: z.string(),
  location: z.string(),
  rect: box,
  primaryAction: z.string(),
  /** The refs of its first few elements. `size` counts them all. */
  members: z.array(z.string()),
  size: z.int(),
});
export type Cluster = z.infer<typeof cluster>;

const listed = z.object({ ref: z.string().nullable(), role: z.string(), name: z.string() });
const fromTo = z.object({ from: z.string(), to: z.string() });

/** The elements that changed. Each list holds only the first few, and `counts` counts them all. */
const elementChanges = z.object({
  added: z.array(listed),
  removed: z.array(listed),
  changed: z.array(listed.extend(fromTo.shape)),
  counts: z.object({ added: z.int(), removed: z.int(), changed: z.int() }),
  regions: z.array(z.string()),
});
export type ElementChanges = z.infer<typeof elementChanges>;

export const delta = elementChanges.extend({
  summary: z.string(),
  /** Whether this is another document, so that all of it is new. */
  navigated: z.boolean(),
  url: fromTo.optional(),
  title: fromTo.optional(),
  pageType: fromTo.optional(),
  authState: fromTo.optional(),
});
export type Delta = z.infer<typeof delta>;

const facts = z.object({
  url: z.string(),
  title: z.string(),
  domain: z.string(),
  pageType,
  authState,
  description: z.string(),
  blockers: z.array(blocker),
  modal: z.object({ ref: z.string(), title: z.string(), actions: z.int() }).nullable(),
  form: z.object({ filled: z.int(), fields: z.int(), submitRef: z.string().nullable() }).nullable(),
});
export type SceneFacts = z.infer<typeof facts>;

export const perception = z.object({
  ok: z.literal(true),
  scene: facts.extend({ oneLiner: z.string(), summary: z.string(), delta: delta.optional() }),
  viewport: z.object({ width: z.int(), height: z.int(), scroll, aboveFold: z.int(), belowFold: z.int() }),
  topElements: z.array(rankedElement),
  clusters: z.array(cluster),
  stateToken: z.string(),
});
export type Perception = z.infer<typeof perception>;

export const annotation = z.object({
  ok: z.literal(true),
  /** A PNG in base64, unless it was saved at `path`. */
  annotatedScreenshot: z.string().optional(),
  path: z.string().optional(),
  legend: z.array(rankedElement),
});
export type Annotation = z.infer<typeof annotation>;
