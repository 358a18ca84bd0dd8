const MINUTE = 60_000;
const WIDTHS = [1000, 2000, 5000, 15_000, 30_000, ...[1, 2, 5, 15, 30, 60, 180, 360, 720, 1440].map((minutes) => minutes * MINUTE)];
const MOST_BUCKETS = 750;

/** The last so many seconds. */
export const RANGES = [
  ['900', '15 minutes'],
  ['3600', '1 hour'],
  ['86400', '1 day'],
  ['604800', '7 days'],
  ['2592000', '30 days'],
  ['31536000', '1 year'],
];

/** The `from`, `to` and `bucket` of a line. Round widths keep it still as time passes, and let summaries answer. */
export function lineOver(from, to) {
  const width = WIDTHS.find((one) => (to - from) / one <= MOST_BUCKETS);
  return { from, to, bucket: width ? `${width / 1000}s` : '1w' };
}

export const last = (seconds) => [Date.now() - seconds * 1000, Date.now()];

/** Long ranges change slowly, and cost more. */
export const refreshEvery = (from, to) => (to - from > 61 * MINUTE ? MINUTE : 2000);
