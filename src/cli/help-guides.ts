import { helpTopicNames } from '../contract/help-topics.ts';

/** Short guides for `--help-topic`, each with the commands that it concerns. */
export const topics: Record<string, { guide: string; commands: RegExp }> = {
  refs: {
    guide: `A ref, such as e5 or @e5, names one element. It lasts while that element keeps its role and name, and never
comes to mean another: a stale ref fails. Where a command takes a ref, it takes a CSS selector too.

  surf read
  surf click e5
  surf fill e2 "Ada"
  surf read --diff`,
    commands: /^(read|click|type|fill|select|hover|element\.styles)$/,
  },
  semantic: {
    guide: `Find an element by its role, text or label, with no ref, and act on it in the same command.

  surf locate.role button --name "Submit" --action click
  surf locate.label "Email" --action fill --value "ada@example.com"

On a page that you do not know, say what you mean. With no model chosen, surf goes by words and sends nothing.

  surf semantic.find "the settings control"
  surf semantic.act "Open settings"`,
    commands: /^(locate\..+|search|semantic\..+)$/,
  },
  remote: {
    guide: `Use another machine's engine and browser, over TLS. Paths are this machine's, unless written remote:/PATH.

  On the host, with SURF_LISTEN=HOST:PORT:
  surf remote authorize laptop --output laptop.json
  On the client, any command takes these flags, or SURF_REMOTE and SURF_REMOTE_CREDENTIAL:
  surf --remote HOST:PORT --remote-credential laptop.json status

Behind a proxy that ends TLS, add --remote-tls and, if need be, --remote-tls-ca FILE and --remote-tls-server-name NAME.`,
    commands: /^remote\./,
  },
  frames: {
    guide: `After frame.switch, a tab's reads and actions go to that frame, of any origin, until frame.main.

  surf frame.list
  surf frame.switch --selector "#payment"
  surf click "#pay"
  surf frame.main`,
    commands: /^frame\./,
  },
  devices: {
    guide: `Emulation belongs to one tab. It lasts through navigation, until it is reset, the tab is released or idle for
30 minutes, a round takes it, or the engine stops.

  surf emulate.device "iPhone 14"
  surf emulate.network slow-3g
  surf emulate.reset`,
    commands: /^(emulate\..+|zoom|window\.resize)$/,
  },
  windows: {
    guide: `Give each agent a session. It owns one tab, so agents work side by side and none takes your focus.

  export SURF_SESSION=research
  surf session.ensure research about:blank
  surf go https://example.com`,
    commands: /^(session|window)\./,
  },
};

export const topicNames = [...helpTopicNames, ...Object.keys(topics)];
