import type { Protocol } from 'devtools-protocol';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import type { Failure } from '../base/errors.ts';
import type { ExtensionCalls, POPUP_OPEN } from '../contract/extension-protocol.ts';
import type { HubCalls, MORE_TRAFFIC, WAS_EVICTED } from './hub-protocol.ts';

/** A target, with what the extension adds: `tabId`, `windowId` and `windowFocused`. */
export interface TargetInfo extends Protocol.Target.TargetInfo {
  tabId?: number;
  windowId?: number;
  embedderData?: { tabActive?: boolean; windowFocused?: boolean };
}

type Chrome = ProtocolMapping.Commands;
type NoParams = Record<string, never>;
type ParamsIn<List extends unknown[]> = List extends [] ? NoParams : NonNullable<List[0]>;
type ChromeCalls = {
  [Name in keyof Chrome]: (params: ParamsIn<Chrome[Name]['paramsType']>) => Chrome[Name]['returnType'];
};

/** Every call that a connection can carry: Chrome's, the hub's and the extension's. */
type Calls = Omit<ChromeCalls, keyof ExtendedCalls> & ExtendedCalls & HubCalls & ExtensionCalls & ScriptOnlyCalls;

/** What a link that can only run scripts adds. */
interface ScriptOnlyCalls {
  /** Keeps the user's input from the tab for as long as the session lasts. */
  'Surf.lock': (params: NoParams) => object;
}
interface ScriptOnlyEvents {
  /** The page's address, as a script has just found it. */
  'Surf.url': [{ url: string }];
}

/** Chrome's calls that take or give more through the extension. */
interface ExtendedCalls {
  'Target.getTargets': (params: Protocol.Target.GetTargetsRequest) => { targetInfos: TargetInfo[] };
  'Target.createTarget': (
    params: Protocol.Target.CreateTargetRequest & { ungrouped?: boolean; incognito?: boolean },
  ) => Protocol.Target.CreateTargetResponse;
}

type Events = ProtocolMapping.Events &
  ScriptOnlyEvents &
  Record<typeof MORE_TRAFFIC | typeof WAS_EVICTED | typeof POPUP_OPEN, []>;

export type Method = keyof Calls;
export type Params<Name extends Method> = Parameters<Calls[Name]>[0];
export type Result<Name extends Method> = ReturnType<Calls[Name]>;

/** The arguments after a method's name. Its parameters may be left out only if none is required. */
export type Args<Name extends Method, Rest extends unknown[] = []> =
  NoParams extends Params<Name> ? [params?: Params<Name>, ...Rest] : [params: Params<Name>, ...Rest];

/** Makes a call on one session. */
export type Send = <Name extends Method>(method: Name, ...args: Args<Name>) => Promise<Result<Name>>;

export type CdpCall<Name extends Method = Method> = {
  [One in Name]: { id?: number; method: One; params: Params<One>; sessionId?: string };
}[Name];

export interface CdpReply<Name extends Method = Method> {
  id?: number;
  sessionId?: string;
  result?: Result<Name>;
  /** `data` is a `Failure` where the error is ours. */
  error?: { message: string; code?: number; data?: Failure | string };
}

export type CdpEvent<Name extends keyof Events = keyof Events> = {
  [One in Name]: { method: One; params: Events[One][0]; sessionId?: string };
}[Name];

/** What comes to the calling end of a connection. */
export type CdpMessage = CdpReply | CdpEvent;
