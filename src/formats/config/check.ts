/** The config's keys for this feature. */
export const checkKeys = {};
