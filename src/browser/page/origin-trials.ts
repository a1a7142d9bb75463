import type { OriginTrialToken } from '../types.ts';
import type { Parts } from './parts.ts';

export async function readTrialTokens({ session, frames }: Parts): Promise<OriginTrialToken[]> {
  const { originTrials } = await session.send('Page.getOriginTrials', { frameId: frames.top.id });
  return originTrials.flatMap(({ tokensWithStatus }) =>
    tokensWithStatus.map(({ status, parsedToken }) => ({
      status,
      trial: parsedToken?.trialName,
      origin: parsedToken?.origin,
      expiresAt: parsedToken && new Date(parsedToken.expiryTime * 1000).toISOString(),
    })),
  );
}
