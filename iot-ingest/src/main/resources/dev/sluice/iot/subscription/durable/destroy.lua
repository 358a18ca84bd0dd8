-- Removes everything that Redis holds for the group.
redis.call('XGROUP', 'DESTROY', stream, group)
redis.call('DEL', ledger, delays, dead, own.replays, own.catch_up, own.removed)
return {}
