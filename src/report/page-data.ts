// What the HTML report's page is handed. Every verdict and figure in it is worked out before, by the views.
import type { Evidence, Headline } from '../features/evidence/index.ts';
import type { Section, Status } from '../model/section.ts';

export const DATA_ID = 'report-data';

export interface ReportData {
  formatVersion: number;
  version: string;
  status: Exclude<Status, 'skipped'>;
  headline: string;
  facts: string[];
  warnings: string[];
  evidence?: Evidence & { lights: Headline[] };
  sections: Section[];
}
