import { z } from 'zod';
import type { Command } from '../../contract/define.ts';
import { errors } from '../../base/error-codes.ts';
import { build } from '../../contract/protocol.ts';

type Schema = z.core.JSONSchema.BaseSchema;

function schemaOf(type: z.ZodType, io: 'input' | 'output'): Schema {
  const { $schema: _, ...schema } = z.toJSONSchema(type, { io });
  return schema;
}

const inputSchemaOf = ({ input }: Command): Schema => schemaOf(input, 'input');

const json = (schema: object): object => ({ 'application/json': { schema } });
const failed = { $ref: '#/components/responses/Failure' };

const failureBody = z.object({
  error: z.object({
    code: z.enum(Object.keys(errors)),
    message: z.string(),
    hint: z.string(),
    details: z.record(z.string(), z.unknown()),
  }),
});

function callOperation(command: Command): object {
  return {
    operationId: command.name,
    summary: command.summary,
    requestBody: { content: json(inputSchemaOf(command)) },
    responses: {
      200: { description: "The command's output", content: json(schemaOf(command.output, 'output')) },
      default: failed,
    },
  };
}

function streamOperation(command: Command, update: z.ZodType): object {
  return {
    operationId: `${command.name}.stream`,
    summary: command.summary,
    parameters: [{ name: 'input', in: 'query', content: json(inputSchemaOf(command)) }],
    responses: {
      200: {
        description: 'Any number of `update` events, whose data is `x-update`; then `result` or `failure`',
        content: { 'text/event-stream': { schema: { type: 'string' }, 'x-update': schemaOf(update, 'output') } },
      },
      default: failed,
    },
  };
}

function probe(operationId: string, summary: string, responses: Record<number, string>): object {
  const described = Object.entries(responses).map(([status, description]) => [status, { description }] as const);
  return { get: { operationId, summary, responses: Object.fromEntries(described) } };
}

/** Whether a command is also served as a stream, by GET: it reports as it runs, and can run without changing anything. */
export const isStreamed = (command: Command): boolean =>
  !!command.update && (command.effect === 'reads' || 'onlyReads' in command);

export function openApiDocument(commands: Command[]): object {
  const paths = commands.map((command): [string, object] => [
    `/api/${command.name}`,
    { post: callOperation(command), ...(isStreamed(command) && { get: streamOperation(command, command.update!) }) },
  ]);
  return {
    openapi: '3.1.0',
    info: { title: 'surf', version: build.version },
    security: [{ bearer: [] }, { query: [] }],
    paths: {
      ...Object.fromEntries(paths),
      '/healthz': probe('healthz', 'Whether jobs are being taken.', { 200: 'They are', 503: 'They are not' }),
      '/metrics': probe('metrics', 'Metrics for Prometheus.', { 200: 'The text exposition format' }),
    },
    components: {
      securitySchemes: {
        bearer: { type: 'http', scheme: 'bearer' },
        query: { type: 'apiKey', in: 'query', name: 'token' },
      },
      responses: { Failure: { description: 'A failure', content: json(schemaOf(failureBody, 'output')) } },
    },
  };
}
