-- Appends entries to a subscription's stream and wakes the pulls that wait on it.
-- KEYS: stream, counters. ARGV: wake-up channel, then count, from, to and values of each entry.
for i = 2, #ARGV, 4 do
  redis.call('XADD', KEYS[1], '*', 'version', 1, 'offset', counter(KEYS[2], 'values'),
    'count', ARGV[i], 'from', ARGV[i + 1], 'to', ARGV[i + 2], 'values', ARGV[i + 3])
  redis.call('HINCRBY', KEYS[2], 'values', ARGV[i])
end
redis.call('PUBLISH', ARGV[1], '')
return {}
