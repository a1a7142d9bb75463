/**
 * @typedef {object} Training
 * @property {string} id
 * @property {string} title
 * @property {string} summary
 * @property {string} topic
 * @property {string} month
 * @property {string} date
 * @property {number} price In euros
 * @property {number} seats
 */

export const TERMS = 'Free cancellation until 14 days before the training.';

/** @type {(id: string, topic: string, date: string, price: number, title: string, summary: string) => Training} */
const training = (id, topic, date, price, title, summary) => ({
  id,
  title,
  summary,
  topic,
  month: new Date(date).toLocaleString('en', { month: 'long', timeZone: 'UTC' }).toLowerCase(),
  date,
  price,
  // Drills and evals book again and again.
  seats: 50_000,
});

/** @type {Training[]} */
export const TRAININGS = [
  training(
    'T1',
    'accessibility',
    '2027-03-09',
    240,
    'Accessible forms',
    'Labels, errors and focus that work with a keyboard and a screen reader.',
  ),
  training(
    'T2',
    'security',
    '2027-03-23',
    320,
    'Sessions and cookies',
    'How log-ins break, and the few headers that keep them whole.',
  ),
  training(
    'T3',
    'performance',
    '2027-04-13',
    280,
    'Fast first loads',
    'Read a trace, find what blocks the first paint, and remove it.',
  ),
  training(
    'T4',
    'security',
    '2027-04-27',
    320,
    'Content security policy',
    'Roll out a strict policy on a site that is already live.',
  ),
  training(
    'T5',
    'testing',
    '2027-05-11',
    260,
    'Testing tools for agents',
    'Check what a tool did, as well as what it said.',
  ),
  {
    ...training(
      'T6',
      'performance',
      '2027-05-25',
      360,
      'Database clinic',
      'Bring your slowest query and leave with its plan explained.',
    ),
    seats: 0,
  },
];
