-- Appends entries to a subscription's stream, each source once, and wakes the pulls that wait on it.
-- Own arguments: wake-up channel, shard, its lease's epoch, then source, count, from, to, JSON and packed values of each entry.
-- An empty reply says that the shard has a later owner.
if is_superseded(counters, 'epoch' .. ARGV[3], ARGV[4]) then return {} end

for i = 5, #ARGV, 6 do
  local source, count, from, to, values, packed = unpack(ARGV, i, i + 5)
  if redis.call('ZADD', sources, 0, source) == 1 then
    local offset = redis.call('HINCRBY', counters, 'values', count) - count
    local id = add_entry(stream, '*', {offset = offset, count = count, from = from, to = to, values = values, source = source})
    local position = take_position('copiedBytes', {values = packed})
    local copy = redis.pcall('XADD', unarchived, id, 'offset', offset, 'count', count, 'from', from, 'to', to, 'packed', packed,
      'source', source, 'bytes', #values, 'position', position)
    -- Copies with a hole would hide it from the archive, which without any reads the stream itself.
    if copy.err then redis.call('DEL', unarchived) end
  end
end
redis.call('PUBLISH', ARGV[2], '')
return {1}
