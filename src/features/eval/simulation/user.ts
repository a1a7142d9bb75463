// A second model that plays the user of a case's `userScenario`.
import { environmentError, ProofError } from '../../../util/errors.ts';
import type { Scenario } from '../format/cases.ts';
import type { ModelRequest } from '../models/client.ts';
import { type Model, tokensOf } from '../models/model.ts';
import { answerOf } from '../models/reply-text.ts';
import { type Simulation, sumTokens } from '../result.ts';

const DONE = '[DONE]';

function systemPrompt(situation: string): string {
  return [
    'You play a visitor of a website who chats with its AI assistant. You are never the assistant.',
    `Your situation: ${situation}`,
    "Write only the visitor's next message, in one or two sentences.",
    'Answer questions from your situation, and invent no facts. You know nothing of tools or internal ids.',
    `Once you have what you wanted, or it clearly cannot be done, reply with ${DONE} alone.`,
    `Today is ${new Date().toDateString()}.`,
  ].join('\n');
}

/** Sees only what the assistant says: no tool, no result and no success criterion. */
export class SimulatedUser {
  readonly record: Simulation;
  readonly #model: Model;
  readonly #maxTurns: number;
  readonly #deadline: number;
  /** Roles are reversed: the model under test speaks as `user`. */
  readonly #prompt: ModelRequest['prompt'];
  readonly #opening: string;
  #turns = 0;
  #saidLast = false;

  constructor({ situation, maxTurns, maxDurationMs = Number.POSITIVE_INFINITY }: Scenario, model: Model) {
    this.record = { model: model.planned.name, tokens: { input: 0, output: 0 } };
    this.#model = model;
    this.#opening = `${situation}\nWrite your first message to the assistant, in the first person.`;
    this.#maxTurns = maxTurns;
    this.#deadline = Date.now() + maxDurationMs;
    this.#prompt = [{ role: 'system', content: systemPrompt(situation) }];
  }

  /** The answer to the assistant's last message, or undefined when the conversation is over. */
  async next(heard: string | undefined, signal: AbortSignal): Promise<string | undefined> {
    if (this.#saidLast) return this.#end('user');
    if (this.#turns >= this.#maxTurns) return this.#end('max_turns');
    if (this.#turns && Date.now() >= this.#deadline) return this.#end('max_duration');
    const text = await this.#ask(heard === undefined ? this.#opening : heard.trim() || '(no reply)', signal);
    const message = text.replaceAll(DONE, '').trim();
    if (!message && this.#turns && text.includes(DONE)) return this.#end('user');
    if (!message) {
      const advice = 'Name another model with --user-model, or raise --max-reply-tokens.';
      throw environmentError('user_model_error', `The simulated user (${this.record.model}) said nothing. ${advice}`);
    }
    // "Yes, book it. [DONE]" still has to reach the assistant.
    this.#saidLast = text.includes(DONE);
    this.#turns++;
    this.#prompt.push({ role: 'assistant', content: [{ type: 'text', text: message }] });
    return message;
  }

  async #ask(heard: string, signal: AbortSignal): Promise<string> {
    this.#prompt.push({ role: 'user', content: [{ type: 'text', text: heard }] });
    const reply = await this.#model.reply({ prompt: this.#prompt }, signal).catch((error) => {
      if (!(error instanceof ProofError) || error.code !== 'provider_error') throw error;
      throw environmentError('user_model_error', `The simulated user failed: ${error.message}`);
    });
    this.record.tokens = sumTokens([this.record.tokens, tokensOf(reply)]);
    return answerOf(reply);
  }

  #end(reason: Simulation['endedBy']): undefined {
    this.record.endedBy = reason;
    return undefined;
  }
}
