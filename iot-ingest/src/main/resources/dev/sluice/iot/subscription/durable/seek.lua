-- Moves the group and forgets what it held of the subscription's stream and archive.
-- Own arguments: the id after which it reads, or $ for the end, then the archive's first offset after that id and when it
-- was appended. The offset is 'none' if there is none, and 'unknown' while PostgreSQL is away.
-- Returns 0, and changes nothing, if it would have to be known.
local after, from, at = unpack(ARGV, FIRST_ARG)
local start, first_id = stream_start()
if from == 'unknown' and start > 0 and (not first_id or is_before(after, first_id)) then return {0} end

redis.call('XGROUP', 'DESTROY', stream, group)
redis.call('XGROUP', 'CREATE', stream, group, '$')
local newest = groups_of(stream)[group]['last-delivered-id']
-- A position past the end would skip values that have yet to come.
if after ~= '$' and is_before(after, newest) then redis.call('XGROUP', 'SETID', stream, group, after) end

redis.call('DEL', delays, own.catch_up)
redis.call('HDEL', ledger, 'fedBytes')
from = tonumber(from) or start
set_owed(own, from < start and {{from = from, to = start, at = tonumber(at)}} or {})
wake()
return {1}
