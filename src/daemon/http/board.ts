import { dirname } from 'node:path';
import { createBullBoard } from '@bull-board/api';
import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import { HonoAdapter } from '@bull-board/hono';
import { serveStatic } from '@hono/node-server/serve-static';
import type { Queue } from 'bullmq';
import { Hono } from 'hono';
import { maintenanceQueueName, tabQueueName, withQueue } from '../../store/queues.ts';
import { runQueueName } from '../../store/run-queue.ts';
import { viewOverview, type Engine } from './engine.ts';

const OUTSIDE_LINK = /<link [^>]*href="https?:[^>]*>/g;

/** Opens the queues for one request: tabs come and go, and nothing is kept for those that have gone. */
function withQueues(engine: Engine, names: string[], use: (queues: Queue[]) => Promise<Response>): Promise<Response> {
  const [first, ...rest] = names;
  if (first === undefined) return use([]);
  return withQueue(engine.services.store, first, (queue) =>
    withQueues(engine, rest, (others) => use([queue, ...others])),
  );
}

function boardOf(queues: Queue[], basePath: string): Hono {
  const serverAdapter = new HonoAdapter(serveStatic).setBasePath(basePath);
  createBullBoard({
    serverAdapter,
    queues: queues.map((queue) => new BullMQAdapter(queue, { readOnlyMode: true })),
    options: {
      uiBasePath: dirname(require.resolve('@bull-board/ui/package.json')),
      uiConfig: { boardTitle: 'surf queues' },
    },
  });
  return new Hono({ strict: false }).route(basePath, serverAdapter.registerPlugin());
}

async function liveQueueNames(engine: Engine, signal: AbortSignal): Promise<string[]> {
  const { tabs } = await viewOverview(engine, signal);
  const { machine } = engine.services;
  return [maintenanceQueueName(machine), runQueueName(machine), ...tabs.map(({ tab_id }) => tabQueueName(tab_id))];
}

/** Answers one request to bull-board. */
export async function serveBoard(engine: Engine, basePath: string, request: Request): Promise<Response> {
  const needsQueues = new URL(request.url).pathname.startsWith(`${basePath}/api/`);
  const names = needsQueues ? await liveQueueNames(engine, request.signal) : [];
  const response = await withQueues(engine, names, async (queues) => boardOf(queues, basePath).fetch(request));
  if (!response.headers.get('content-type')?.startsWith('text/html')) return response;
  // Its document links to a font on the web.
  return new Response((await response.text()).replaceAll(OUTSIDE_LINK, ''), response);
}
