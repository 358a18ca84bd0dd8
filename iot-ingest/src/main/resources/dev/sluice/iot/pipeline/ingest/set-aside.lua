-- Keeps a copy of an entry that a stage cannot use, once however often it is read.
-- KEYS: the stage's dead letters. ARGV: entry id, error, data, how many to keep.
for _, letter in ipairs(redis.call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', 16)) do
  if letter[2][2] == ARGV[1] then return {} end
end
redis.call('XADD', KEYS[1], 'MAXLEN', ARGV[4], '*', 'entry', ARGV[1], 'error', ARGV[2], 'data', ARGV[3])
return {}
