import { resolve } from 'node:path';
import { importModule } from '../config/import-module.ts';
import { messageOf, usageError } from '../util/errors.ts';
import type { Render } from './render.ts';

/** The `render` function of a user's file: a named export, the default export, or a member of that. */
export async function loadCustomReporter(file: string): Promise<{ render: Render }> {
  const exported = await importModule(resolve(file), 'invalid_plugin');
  const render: unknown = typeof exported === 'function' ? exported : Object(exported).render;
  if (typeof render !== 'function') {
    throw usageError('invalid_plugin', `${file} must export a function render(runs) that returns the report's text.`);
  }
  return {
    async render(runs, options) {
      let text: unknown;
      try {
        text = await render(runs, options);
      } catch (error) {
        throw usageError('plugin_failed', `The reporter ${file} threw: ${messageOf(error)}`);
      }
      // A reporter may deliver its report by itself, to a chat for example.
      if (text === undefined || text === '') return '';
      if (typeof text === 'string') return text.replace(/\n?$/, '\n');
      throw usageError(
        'plugin_failed',
        `The reporter ${file} must return a string, not a value of type ${typeof text}.`,
      );
    },
  };
}
