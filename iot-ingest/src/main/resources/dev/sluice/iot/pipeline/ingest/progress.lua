-- How far the readers are on one shard. KEYS: stream, counters, sources, then each stage's dead letters. ARGV: each stage's group.
-- Returns backlog, pending, the oldest age and the number of dead letters of each stage.
local groups, appended, stages = groups_of(KEYS[1]), counter(KEYS[2], 'values'), {}
for i, group in ipairs(ARGV) do
  local backlog, pending, age = progress(KEYS[1], groups[group], appended)
  stages[i] = {backlog, pending, age, redis.call('XLEN', KEYS[3 + i])}
end
return stages
