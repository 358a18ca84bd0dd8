-- In a new life of PostgreSQL, has the stages that write to it start again where its own record ends.
-- Own arguments: the life, the time before which it holds everything, then those stages.
if redis.call('HGET', counters, 'life') ~= ARGV[2] then
  local groups, after = groups_of(stream), string.format('%.0f-999999999', math.max(ARGV[3] - 1, 0))
  for i = 4, #ARGV do
    local group = groups[ARGV[i]]
    if group and is_before(after, group['last-delivered-id']) then redis.call('XGROUP', 'SETID', stream, ARGV[i], after) end
  end
  redis.call('HSET', counters, 'life', ARGV[2], 'finished', math.min(tonumber(ARGV[3]), counter(counters, 'finished')))
end
return {1}
