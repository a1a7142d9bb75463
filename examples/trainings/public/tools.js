// The site's script tools. The form tool, reserve_seat, is in server/pages.mjs.
import { read } from './api.js';
import { book, booking } from './booking.js';
import { showMatches } from './view.js';

/** @typedef {{ type: 'string' | 'number', description: string, enum?: string[], minLength?: number, maxLength?: number }} Parameter */
/** @typedef {{ topic?: string, month?: string, trainingId: string, requestId: string, expectedPrice?: number }} Input */
/**
 * @typedef {object} Tool
 * @property {string} name
 * @property {string} description
 * @property {Record<string, Parameter>} [parameters]
 * @property {string[]} [required]
 * @property {Record<string, boolean>} annotations
 * @property {(input: Input, signal?: AbortSignal) => Promise<unknown>} execute
 */

const READ_ONLY = { readOnlyHint: true };
const MONTHS = 'january february march april may june july august september october november december'.split(' ');
/** @type {Parameter} */
const TRAINING_ID = { type: 'string', description: 'The id of a training, from search_trainings' };
/** @type {(description: string) => Parameter} */
const requestId = (description) => ({ type: 'string', minLength: 1, maxLength: 255, description });

/** @type {Tool[]} */
const TOOLS = [
  {
    name: 'get_delivery_window',
    description: 'Tells how many working days the printed workbook takes to arrive after a booking.',
    annotations: READ_ONLY,
    execute: () => read('/api/delivery'),
  },
  {
    name: 'whoami',
    description: 'Tells which account is signed in, and whether it may book.',
    annotations: READ_ONLY,
    execute: () => read('/api/session'),
  },
  {
    name: 'search_trainings',
    description:
      'Finds trainings by topic and month, and gives their ids, titles and dates. Without input it lists all.',
    parameters: {
      topic: {
        type: 'string',
        enum: ['accessibility', 'performance', 'security', 'testing'],
        description: 'What the training is about',
      },
      month: { type: 'string', enum: MONTHS, description: 'The month in which it takes place' },
    },
    annotations: READ_ONLY,
    execute: ({ topic, month }) => {
      showMatches({ topic, month });
      return read('/api/trainings', { topic, month });
    },
  },
  {
    name: 'check_seat',
    description: "Gives one training's date, current price, cancellation terms and seats left. It holds no seat.",
    parameters: { trainingId: TRAINING_ID },
    required: ['trainingId'],
    annotations: READ_ONLY,
    execute: ({ trainingId }) => read('/api/seat', { trainingId }),
  },
  {
    name: 'book_seat',
    description:
      'Books one seat at once, for a person who has already agreed to the price and terms. ' +
      'A status of "unknown" or "processing" is not a failure: ask get_booking_status, or repeat the same call.',
    parameters: {
      trainingId: TRAINING_ID,
      requestId: requestId('A new UUID for each booking, and the same one on a retry. Left out, the page keeps one'),
      expectedPrice: { type: 'number', description: 'The agreed price in euros. At any other price nothing is booked' },
    },
    required: ['trainingId'],
    annotations: { consequentialHint: true },
    execute: ({ trainingId, expectedPrice, requestId }, signal) =>
      book({ trainingId, expectedPrice }, { requestId, signal }),
  },
  {
    name: 'get_booking_status',
    description: 'Tells how an earlier booking request ended, after its answer was lost. It never books.',
    parameters: { requestId: requestId('The requestId of the earlier request') },
    required: ['requestId'],
    annotations: READ_ONLY,
    execute: ({ requestId }, signal) => booking.status(requestId, { signal }),
  },
  {
    name: 'my_bookings',
    description: 'Lists the bookings of the signed-in account, newest first.',
    annotations: READ_ONLY,
    execute: () => read('/api/bookings'),
  },
];

/**
 * The browser hands a tool whatever the agent sent, without looking at the schema.
 * @type {(tool: Tool, input: Record<string, unknown>) => string | undefined}
 */
function problemWith({ parameters = {}, required = [] }, input) {
  const missing = required.find((name) => input[name] === undefined);
  if (missing) return `"${missing}" is required.`;
  for (const [name, value] of Object.entries(input)) {
    const parameter = Object.hasOwn(parameters, name) ? parameters[name] : undefined;
    if (!parameter) return `There is no parameter "${name}".`;
    const { type, enum: choices, minLength = 0, maxLength = Infinity } = parameter;
    if (typeof value !== type) return `"${name}" must be a ${type}.`;
    if (typeof value !== 'string') continue;
    if (choices && !choices.includes(value)) return `"${name}" must be one of ${choices.join(', ')}.`;
    if (value.length < minLength || value.length > maxLength) {
      return `"${name}" must have ${minLength} to ${maxLength} characters.`;
    }
  }
  return undefined;
}

/** Does nothing in a browser without WebMCP, where the site works by hand all the same. @type {() => void} */
export function registerTools() {
  const { modelContext } = /** @type {{ modelContext?: { registerTool(tool: object): unknown } }} */ (document);
  for (const tool of TOOLS) {
    const { name, description, parameters: properties = {}, required, annotations } = tool;
    modelContext?.registerTool({
      name,
      description,
      inputSchema: { type: 'object', properties, required, additionalProperties: false },
      annotations,
      /** @type {(input: Input, context?: { signal?: AbortSignal }) => Promise<unknown>} */
      async execute(input, context) {
        const message = problemWith(tool, input);
        return message ? { isError: true, reason: 'invalid_input', message } : tool.execute(input, context?.signal);
      },
    });
  }
}
