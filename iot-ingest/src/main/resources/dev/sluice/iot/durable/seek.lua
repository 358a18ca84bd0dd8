-- Moves the group and forgets what it held of the subscription's stream.
-- Own arguments: the id after which it reads, or $ for the end.
redis.call('XGROUP', 'DESTROY', stream, group)
redis.call('XGROUP', 'CREATE', stream, group, '$')
local after, newest = ARGV[FIRST_ARG], groups_of(stream)[group]['last-delivered-id']
-- A position past the end would skip values that have yet to come.
if after ~= '$' and is_before(after, newest) then redis.call('XGROUP', 'SETID', stream, group, after) end
redis.call('DEL', delays)
wake()
return {}
