import colors from 'picocolors';

export type Style = ReturnType<typeof colors.createColors>;

/** Colours for a terminal, none for a pipe. NO_COLOR and FORCE_COLOR have the last word. */
export function styleFor(stream: { isTTY?: boolean }): Style {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const forced = FORCE_COLOR !== undefined && FORCE_COLOR !== '0';
  return colors.createColors(!NO_COLOR && (forced || (stream.isTTY === true && TERM !== 'dumb')));
}
