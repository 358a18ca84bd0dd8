-- Tries what Sluice's scripts use, and returns a line for each thing that is missing. KEYS: four of one slot. ARGV: a channel.
local stream, hash, set, list = unpack(KEYS)
local missing = {}

-- A full Redis allows a script every write once it has made one that takes no memory.
redis.pcall('DEL', stream, hash, set, list)

for _, command in ipairs({
  {'TIME'}, {'HSET', hash, 'a', 1}, {'HINCRBY', hash, 'a', 1}, {'EXPIRE', hash, 60}, {'ZADD', set, 'GT', 1, 'a'},
  {'ZREMRANGEBYLEX', set, '-', '+'}, {'RPUSH', list, 'a'}, {'RENAME', list, set}, {'XADD', stream, '1-1', 'a', 1},
  {'XGROUP', 'CREATE', stream, 'g', '0'}, {'XREADGROUP', 'GROUP', 'g', 'c', 'STREAMS', stream, '>'}, {'XINFO', 'GROUPS', stream},
  {'XPENDING', stream, 'g', 'IDLE', 1, '-', '+', 1}, {'XCLAIM', stream, 'g', 'c', 0, '1-1'}, {'XACK', stream, 'g', '1-1'},
  {'XRANGE', stream, '-', '+'}, {'XTRIM', stream, 'MINID', '1-0'}, {'XSETID', stream, '2-0'}, {'PUBLISH', ARGV[1], ''},
  {'UNLINK', stream, hash, set, list},
}) do
  local reply = redis.pcall(unpack(command))
  if type(reply) == 'table' and reply.err then missing[#missing + 1] = command[1] .. ': ' .. reply.err end
end

for name, library in pairs({cjson = function() return cjson.encode end, struct = function() return struct.unpack end}) do
  if not pcall(library) then missing[#missing + 1] = name .. ': scripts lack this library' end
end
return missing
