import { Signal } from '../../util/async.ts';
import { LIMITS } from '../../util/limits.ts';
import { truncate } from '../../util/text.ts';
import type { Span } from '../effects/span.ts';
import type { Timeline } from '../effects/timeline.ts';
import type { Dialog, DialogAnswer } from '../types.ts';
import type { Target } from './target.ts';

export type DialogHandler = (dialog: Dialog) => DialogAnswer | undefined;

/** Answers every dialog at once, since an open one blocks its page. */
export class Dialogs {
  /** A span has met more dialogs than any person would answer. */
  readonly flooded: Signal<Span> = new Signal();
  readonly #timeline: Timeline;
  #handlers: DialogHandler[] = [];

  constructor(timeline: Timeline) {
    this.#timeline = timeline;
  }

  watch({ session }: Target): void {
    session.on('Page.javascriptDialogOpening', ({ type, message, defaultPrompt }) => {
      // Nobody agreed, so a question gets a no.
      const { accept, text } = this.#answerTo({ type, message }) ?? { accept: type !== 'confirm' && type !== 'prompt' };
      this.#timeline.add({ kind: 'dialog', atMs: 0, type, message: truncate(message, 2_000), accepted: accept });
      for (const span of this.#timeline.spans) {
        if (++span.dialogs !== LIMITS.dialogsPerCall) continue;
        this.flooded.emit(span);
        void session.attempt('Runtime.terminateExecution');
      }
      void session.attempt('Page.handleJavaScriptDialog', { accept, promptText: text ?? defaultPrompt });
    });
  }

  add(handler: DialogHandler): () => void {
    this.#handlers = [handler, ...this.#handlers];
    return () => {
      this.#handlers = this.#handlers.filter((other) => other !== handler);
    };
  }

  clear(): void {
    this.#handlers = [];
  }

  #answerTo(dialog: Dialog): DialogAnswer | undefined {
    for (const handler of this.#handlers) {
      const answer = handler(dialog);
      if (answer) return answer;
    }
    return undefined;
  }
}
