-- Appends an entry to a subscription's stream and wakes the pulls that wait on it.
-- KEYS: stream, counters. ARGV: wake-up channel, count, from, to, values.
redis.call('XADD', KEYS[1], '*', 'version', 1, 'offset', counter(KEYS[2], 'values'),
  'count', ARGV[2], 'from', ARGV[3], 'to', ARGV[4], 'values', ARGV[5])
redis.call('HINCRBY', KEYS[2], 'values', ARGV[2])
redis.call('PUBLISH', ARGV[1], '')
return {}
