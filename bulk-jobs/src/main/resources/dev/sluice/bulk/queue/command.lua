-- Queues a command for a partition's dispatcher. Commands that nobody collects go stale and expire.
-- KEYS: commands
-- ARGV: command, lifetime in ms
redis.call('RPUSH', KEYS[1], ARGV[1])
redis.call('LTRIM', KEYS[1], -100, -1)
return redis.call('PEXPIRE', KEYS[1], ARGV[2])
