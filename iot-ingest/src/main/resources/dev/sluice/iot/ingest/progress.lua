-- How far a stage is on one shard. KEYS: stream, counters, sources, the stage's dead letters. ARGV: stage.
-- Returns backlog, pending, the oldest age and the number of dead letters.
local backlog, pending, age = progress(KEYS[1], groups_of(KEYS[1])[ARGV[1]], counter(KEYS[2], 'values'))
return {backlog, pending, age, redis.call('XLEN', KEYS[4])}
