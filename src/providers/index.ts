import type { providerNames } from '../contract/limits.ts';
import { assertProvider } from '../contract/prompt.ts';
import { chatgpt } from './chatgpt/index.ts';
import type { Provider } from './provider.ts';

const providers: Record<(typeof providerNames)[number], Provider> = { chatgpt };

export function providerNamed(name: string): Provider {
  assertProvider(name);
  return providers[name];
}
