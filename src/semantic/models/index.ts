import { SurfError } from '../../base/errors.ts';
import type { Identity } from '../../contract/protocol.ts';
import { isLimited, outOfScope } from '../../home/access/scope.ts';
import type { Settings } from '../../home/settings.ts';
import { checked, findCredential, hasChosenTypesafe, type HostedProvider } from './credentials.ts';
import { hostedModel } from './hosted.ts';
import { openaiModel } from './openai.ts';
import { settingsOf } from './settings.ts';
import type { DecisionModel } from './types.ts';

const TYPESAFE_MODEL = 'jev-1.13.0';
const CLOUDFLARE_MODELS = ['clef', 'clef-flash'];
/** The name that chooses no model, whatever the settings say. */
const KEYLESS = 'keyless';

const HOSTED_SECONDS = 5;
/** A local model may have to load first, and may run on a CPU. */
const OPENAI_SECONDS = 90;

/** Who asks, and in which home. A handler's `call` is one. */
export interface ModelCaller {
  caller: Identity;
  paths: { home: string };
}

const joinUrl = (base: string, path: string): string => `${base.replace(/\/+$/, '')}/${path}`;

function hosted(provider: HostedProvider, model: string, settings: Settings): DecisionModel {
  const isTypesafe = provider === 'typesafe';
  const credential = findCredential(provider, settings);
  if (!credential)
    throw new SurfError('provider_not_configured', `${model} needs a key.`, {
      hint: isTypesafe
        ? 'Set TYPESAFE_API_KEY, or pipe the key to: surf semantic auth set'
        : 'Set CLOUDFLARE_ACCOUNT_ID and CLOUDFLARE_API_TOKEN, or pipe both to: surf semantic auth set --provider cloudflare',
    });
  const url = isTypesafe
    ? joinUrl(settings.typesafeUrl, 'v1/systemone')
    : joinUrl(settings.cloudflareUrl, `accounts/${credential.accountId}/ai/run/@cf/cloudflare/${model}`);
  if (!/^https?:\/\/[^/@]+\//.test(url) || !URL.canParse(url))
    throw new SurfError(
      'bad_setting',
      `${provider.toUpperCase()}_BASE_URL must be an http:// or https:// address with no user or password.`,
    );
  const timeoutMs = (settings.modelSeconds ?? HOSTED_SECONDS) * 1000;
  return hostedModel(provider, { model, url, key: credential.key, timeoutMs });
}

function modelNamed(model: string | null, settings: Settings): DecisionModel | undefined {
  if (model === null || model === KEYLESS) return undefined;
  if (model === TYPESAFE_MODEL) return hosted('typesafe', model, settings);
  if (CLOUDFLARE_MODELS.includes(model)) return hosted('cloudflare', model, settings);
  const { openaiUrl, openaiKey, modelSeconds } = settings;
  if (!openaiUrl)
    throw new SurfError('semantic_invalid_request', `There is no model "${model}".`, {
      hint: `Choose ${[TYPESAFE_MODEL, ...CLOUDFLARE_MODELS].join(', ')} or ${KEYLESS}. For a model on an OpenAI-compatible server, set SURF_OPENAI_BASE_URL.`,
    });
  return openaiModel({
    model,
    url: joinUrl(openaiUrl, 'chat/completions'),
    key: openaiKey ? checked('SURF_OPENAI_API_KEY', openaiKey.reveal()) : undefined,
    timeoutMs: (modelSeconds ?? OPENAI_SECONDS) * 1000,
  });
}

/** Whether a caller may have a model asked. A call sends a page away on the owner's key, so it takes the scope `full`. */
function mayUseModels({ credential }: Identity, name: string | undefined): boolean {
  if (!isLimited(credential)) return true;
  if (name !== undefined && name !== KEYLESS) throw outOfScope(credential, '--model');
  return false;
}

/**
 * The model for a `semantic.*` command: the one that `--model` (`name`) or SURF_SEMANTIC_MODEL names, else TypeSafe's if
 * the user gave surf its key. Undefined if none was chosen. Call it in the daemon, as `chooseModel(call, input.model)`.
 */
export async function chooseModel({ caller, paths }: ModelCaller, name?: string): Promise<DecisionModel | undefined> {
  if (!mayUseModels(caller, name)) return undefined;
  const settings = await settingsOf(caller, paths.home);
  const usual = hasChosenTypesafe(settings, paths.home) ? TYPESAFE_MODEL : null;
  return modelNamed(name ?? settings.semanticModel ?? usual, settings);
}

/** Like `chooseModel`, but a key alone chooses nothing. It is for commands that send more than `semantic.*` does. */
export async function namedModel({ caller, paths }: ModelCaller, name?: string): Promise<DecisionModel | undefined> {
  if (!mayUseModels(caller, name)) return undefined;
  const settings = await settingsOf(caller, paths.home);
  return modelNamed(name ?? settings.semanticModel, settings);
}
