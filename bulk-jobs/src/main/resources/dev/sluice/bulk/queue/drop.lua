-- Removes all of one group's jobs.
-- KEYS: state, registry, delayed set, ready set
-- ARGV from 3: lowest score, highest score
redis.call('UNLINK', KEYS[3])
redis.call('SREM', KEYS[2], KEYS[3])
redis.call('ZREMRANGEBYSCORE', KEYS[4], ARGV[3], ARGV[4])
return reply
