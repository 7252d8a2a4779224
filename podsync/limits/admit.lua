-- Gives a request its turn in the pace and a place at its host, both or neither.
-- Replies with a verdict, a wait in seconds, and the time since which this Redis knows the limits.
local since_key, host_key, hold_key, pace_key = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local place, most, lifetime, grace = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local gap, horizon, podcast_id = tonumber(ARGV[5]), tonumber(ARGV[6]), ARGV[7]

local time = redis.call('TIME')
local now = time[1] + time[2] / 1e6
local function text(number) return string.format('%.6f', number) end

-- An empty Redis has forgotten the requests under way, so their workers get a moment to report them.
local since = redis.call('GET', since_key)
if not since then
  since = text(now + grace)
  redis.call('SET', since_key, since)
end
if now < tonumber(since) then return {'early', text(math.min(since - now, grace)), since} end

local held = redis.call('PTTL', hold_key)
if held > 0 then return {'held', text(held / 1000), since} end

redis.call('ZREMRANGEBYSCORE', host_key, '-inf', text(now))
if redis.call('ZCARD', host_key) >= most then return {'full', '0', since} end

local start = now
if gap > 0 then
  start = math.max(now, tonumber(redis.call('GET', pace_key) or 0))
  if start - now > horizon then return {'early', text(start - now - horizon), since} end
  redis.call('SET', pace_key, text(start + gap), 'PX', math.ceil((start - now + gap) * 1000))
  for index = 5, #KEYS do redis.call('ZREM', KEYS[index], podcast_id) end
end

redis.call('ZADD', host_key, text(start + lifetime), place)
redis.call('PEXPIRE', host_key, math.ceil((start - now + 2 * lifetime) * 1000))
return {'go', text(start - now), since}
