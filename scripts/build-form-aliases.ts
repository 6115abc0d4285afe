import type { Plugin } from 'esbuild';
import { aliasOf, FORM_METHODS, FORM_PROPERTIES } from '../src/browser/injected/chat/form-members.ts';

/** Makes the chat script reach an element's members by their aliases. See form-members.ts. */
export const formMemberAliases: Plugin = {
  name: 'form member aliases',
  setup(bundler) {
    const names = [...FORM_PROPERTIES, ...FORM_METHODS];
    bundler.initialOptions.mangleProps = new RegExp(`^(${names.join('|')})$`);
    bundler.initialOptions.mangleCache = Object.fromEntries(names.map((name) => [name, aliasOf(name)]));
    // A key such as `matches` in a result of the chat script's is read outside the bundle, so it keeps its name.
    bundler.onEnd(({ outputFiles = [] }) => {
      for (const file of outputFiles) {
        const text = FORM_METHODS.reduce((code, name) => code.replaceAll(`${aliasOf(name)}:`, `${name}:`), file.text);
        file.contents = Buffer.from(text);
      }
    });
  },
};
