-- Books up to `wanted` urgent jobs on a clock that each job moves on by `cost` seconds, and that may run
-- `ahead` seconds before the real one. Replies with the number booked. A negative `wanted` gives some back.
local wanted, cost, ahead = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local time = redis.call('TIME')
local now = time[1] + time[2] / 1e6
local booked_until = math.max(now, tonumber(redis.call('GET', KEYS[1]) or 0))
local booked = math.min(wanted, math.max(0, math.ceil((now + ahead - booked_until) / cost)))
redis.call('SET', KEYS[1], string.format('%.6f', booked_until + booked * cost))
return booked
