-- Returns 1 if the subscription has had each of these sources, which are its own arguments.
for i = 2, #ARGV do
  if not redis.call('ZSCORE', sources, ARGV[i]) then return {0} end
end
return {1}
