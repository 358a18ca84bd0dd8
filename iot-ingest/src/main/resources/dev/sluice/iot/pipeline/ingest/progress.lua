-- How far the stages are on one shard. KEYS: stream, counters, sources, then each stage's dead letters. ARGV: the stages.
-- Returns backlog, pending, the oldest age and the number of dead letters of each.
local groups, appended, stages = groups_of(KEYS[1]), counter(KEYS[2], 'values'), {}
for i, stage in ipairs(ARGV) do
  local backlog, pending, age = progress(KEYS[1], groups[stage], appended)
  stages[i] = {backlog, pending, age, redis.call('XLEN', KEYS[3 + i])}
end
return stages
