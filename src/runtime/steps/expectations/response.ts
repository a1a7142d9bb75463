import { own } from '../../../util/json.ts';
import { compare, type Expectation } from './compare.ts';

/** The body and headers of a `request` step's answer. */
export const response: Expectation = ({ body, headers = {} }, seen, context) => {
  const lead = `${seen.subject} answered`;
  return [
    ...compare(lead, seen.response?.body, body, ['expect', 'body'], context),
    ...Object.entries(headers).flatMap(([name, pattern]) => {
      const value = own(seen.response?.headers ?? {}, name.toLowerCase());
      const actual = value === undefined ? {} : { [name]: value };
      return compare(`${lead} with`, actual, { [name]: pattern }, ['expect', 'headers'], context);
    }),
  ];
};
