import { z } from 'zod';

export const levels = ['debug', 'log', 'info', 'warn', 'error'] as const;
export const bodyModes = z.enum(['none', 'text', 'all']);
export const bodyStates = z.enum([
  'pending',
  'complete',
  'truncated',
  'skipped',
  'too_large',
  'evicted',
  'unavailable',
]);
const headers = z.record(z.string(), z.string());

export const message = z.object({
  time: z.string(),
  level: z.enum(levels),
  text: z.string(),
  source: z.string().nullable(),
});

const request = z.object({
  id: z.string(),
  time: z.string(),
  method: z.string(),
  url: z.string(),
  type: z.string(),
  status: z.number().nullable(),
  failure: z.string().nullable(),
  bytes: z.number(),
  duration_ms: z.number().nullable(),
  initiator: z.string().nullable(),
});

export const requestDetail = request.extend({
  status_text: z.string(),
  protocol: z.string(),
  mime_type: z.string().nullable(),
  wait_ms: z.number().nullable(),
  request_headers: headers,
  request_body: z.string().nullable(),
  response_headers: headers,
  body: z.string().nullable(),
  body_encoding: z.enum(['utf8', 'base64']),
  body_state: bodyStates,
});

export const listedRequest = requestDetail.partial().extend(request.shape);

export const socketFrame = z.object({
  time: z.string(),
  direction: z.enum(['sent', 'received']),
  url: z.string().nullable(),
  text: z.string(),
});

export const paging = {
  earlier: z.number().describe('How many more match, before these'),
  next_skip: z.number().nullable().describe('The `skip` that shows them'),
  dropped: z.number().describe('How many are no longer kept'),
};

export type Paging = z.output<z.ZodObject<typeof paging>>;
export type Message = z.output<typeof message>;
export type RequestDetail = z.output<typeof requestDetail>;
export type ListedRequest = z.output<typeof listedRequest>;
export type SocketFrame = z.output<typeof socketFrame>;
export type BodyMode = z.output<typeof bodyModes>;
export type BodyState = z.output<typeof bodyStates>;
