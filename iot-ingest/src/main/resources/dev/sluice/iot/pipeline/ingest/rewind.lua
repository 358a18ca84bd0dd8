-- In a new life of PostgreSQL, has the recorder start again where PostgreSQL's own record ends. A subscription's checkpoint
-- catches up with its stream by itself, so `repeats` notes the time before which the archive has had every entry.
-- Own arguments: the life, and the time before which it holds everything.
local groups = groups_of(stream)

-- Migrates a stream that was stored with a group for each stage. The recorder starts from the oldest entry.
if groups.archive then
  redis.call('HSET', counters, 'repeats', millis(needed_from(stream, groups.archive)))
  for _, stage in ipairs({'mirror', 'history', 'alarms', 'archive'}) do redis.call('XGROUP', 'DESTROY', stream, stage) end
end

if redis.call('HGET', counters, 'life') ~= ARGV[2] then
  local after = string.format('%.0f-999999999', math.max(ARGV[3] - 1, 0))
  if groups.recorder and is_before(after, groups.recorder['last-delivered-id']) then
    redis.call('HSET', counters, 'repeats', math.max(counter(counters, 'repeats'), millis(needed_from(stream, groups.recorder))))
    redis.call('XGROUP', 'SETID', stream, 'recorder', after)
  end
  redis.call('HSET', counters, 'life', ARGV[2], 'finished', math.min(tonumber(ARGV[3]), counter(counters, 'finished')))
end
return {1}
