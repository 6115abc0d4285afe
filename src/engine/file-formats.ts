import type { RoundRequest } from '../../machines/round/record.ts';
import { SurfError } from '../base/errors.ts';
import type { FileFormat } from '../contract/rounds/file-formats.ts';
import type { Services } from './services.ts';

/** Looks up the renderer of another tool's files, and refuses a name or options that it does not know. */
export function formatOf(
  { formats }: Services,
  { format, options }: NonNullable<RoundRequest['files']>,
): ReturnType<FileFormat> {
  if (!Object.hasOwn(formats, format)) throw new SurfError('bad_usage', `There is no file format "${format}".`);
  return formats[format]!(options);
}
