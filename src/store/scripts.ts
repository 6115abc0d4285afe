const now = `
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)`;

/**
 * Moves a record into its sorted sets and out of the others, then makes the plain writes. The hash's field `places`
 * lists the sets that the record is in. `ZADD GT` is done by hand, since Redis 6.0 lacks it.
 */
const apply = `
local function apply(round, change)
  hasWritten = true
  for key in pairs(cjson.decode(redis.call('HGET', round, 'places') or '{}')) do
    if not change.indexes[key] then redis.call('ZREM', key, change.id) end
  end
  for key, score in pairs(change.indexes) do redis.call('ZADD', key, score, change.id) end
  redis.call('HSET', round, 'places', cjson.encode(change.indexes))
  for _, write in ipairs(change.writes) do
    if write[1] ~= 'ZADD' or write[3] ~= 'GT' then
      redis.call(unpack(write))
    elseif tonumber(write[4]) > (tonumber(redis.call('ZSCORE', write[2], write[5])) or -math.huge) then
      redis.call('ZADD', write[2], write[4], write[5])
    end
  end
end`;

/** BullMQ keeps a job's lock at `<job key>:lock`. That layout is internal: a contract test guards it. */
const holdsJob = `
local function holdsJob(round, lease)
  return redis.call('GET', lease.lockKey) == lease.token and redis.call('HGET', round, 'job') == lease.jobId
end`;

/**
 * Makes a script count its write, and refuse (with nil) while the count is below the one that the caller last saw. The
 * counter's key and that count are its last two arguments; with no key it does neither. The count is returned even if
 * nothing was written, since the call may be the repeat of a write whose reply was lost.
 */
const counted = (body: string): string => `
local counter, seen = ARGV[#ARGV - 1], tonumber(ARGV[#ARGV])
local ARGV = { unpack(ARGV, 1, #ARGV - 2) }
if counter ~= '' and tonumber(redis.call('GET', counter) or 0) < seen then return nil end
local hasWritten = false
local result = (function() ${body}
end)()
if counter == '' then return { 0, result } end
return { hasWritten and redis.call('INCR', counter) or tonumber(redis.call('GET', counter) or 0), result }`;

/* Each script takes the round's key, then one JSON argument. Prompts and answers come after it, unparsed. */

/** The scripts that change no record. */
export const plainScripts = {
  load: `${now}
local args = cjson.decode(ARGV[1])
local record, revision, account = unpack(redis.call('HMGET', KEYS[1], 'record', 'revision', 'account'))
if not record then return nil end
local holds = args.holds .. (account or '')
local others = redis.call('ZCARD', holds) - (redis.call('ZSCORE', holds, args.id) and 1 or 0)
return { record, revision or '0', now, others, redis.call('GET', args.layoutFailures .. (account or '')) or '0' }`,

  /** Reads all of a record. It is no transaction, since a full Redis refuses those, just when a backup is wanted. */
  dump: `
local args = cjson.decode(ARGV[1])
if redis.call('EXISTS', KEYS[1]) == 0 then return nil end
return {
  redis.call('HGETALL', KEYS[1]),
  redis.call('LRANGE', args.journal, 0, -1),
  redis.call('HGETALL', args.nodes),
  redis.call('LRANGE', args.samples, 0, -1),
  redis.call('ZSCORE', args.askedOrder, args.id),
}`,

  /** Reads several sorted sets at one moment, so that an id that moves between them is not missed. */
  ranges: `
local ranges = {}
for at, set in ipairs(cjson.decode(ARGV[1]).sets) do ranges[at] = redis.call('ZRANGE', set, 0, -1, 'WITHSCORES') end
return ranges`,

  /** Keeps a record in Redis for a minute and returns 1 or, if it is not there, returns the machine that archived it. */
  hold: `
local args = cjson.decode(ARGV[1])
if redis.call('EXISTS', KEYS[1]) == 0 then return redis.call('HGET', args.archived, args.id) end
redis.pcall('SET', args.inUse, '', 'EX', 60)
return 1`,

  claim: `${holdsJob}
local lease = cjson.decode(ARGV[1])
if not holdsJob(KEYS[1], lease) then return nil end
return redis.call('HINCRBY', lease.tabKey, 'epoch', 1)`,

  /** Stores a machine's presence, stamped with Redis's clock, since the machine's own may differ. */
  present: `${now}
local args = cjson.decode(ARGV[1])
redis.call('HSET', args.key, args.name, string.format('{"seenAt":%d,', now) .. string.sub(args.json, 2))`,
};

const recordScripts = {
  create: `${now}${apply}
local change = cjson.decode(ARGV[1])
-- A request id stands for one content and key. What is restored has no fingerprint here, and is not compared.
local content = change.fingerprint and change.fingerprint .. (change.key or '')
if redis.call('EXISTS', KEYS[1]) == 1 then
  local isSame = not content or redis.call('HGET', KEYS[1], 'fingerprint') == change.fingerprint
    and (not change.key or redis.call('GET', change.key) == change.id)
  return { isSame and 'repeated' or 'reused', change.id }
end
local answered, asked = string.match(redis.call('GET', change.byRequest) or '', '^(%S+) ?(.*)$')
if answered then return { (not content or asked == '' or asked == content) and 'attached' or 'reused', answered } end
if now > change.expiresAt then return { 'expired', change.id } end

local duplicate = change.duplicate and redis.call('GET', change.duplicate)
if duplicate then
  local state, fingerprint, endedAt, collected =
    unpack(redis.call('HMGET', change.roundPrefix .. duplicate, 'state', 'fingerprint', 'endedAt', 'collected'))
  if state and change.keyed and fingerprint ~= change.fingerprint then return { 'conflict', duplicate } end
  local uncollected = state == 'captured' and not collected and now - endedAt < change.attachWindowMs
  local attaches = endedAt == '' or uncollected
  if change.panelDuplicate and change.panelDuplicate.id == duplicate then attaches = change.panelDuplicate.attaches end
  if state and (change.keyed or attaches) then
    redis.call('SET', change.byRequest, duplicate .. ' ' .. content, 'EX', 600)
    return { 'attached', duplicate }
  end
end

if change.findOnly then return { 'absent', change.id } end
redis.call('HSET', KEYS[1], 'prompt', ARGV[2])
if ARGV[3] then redis.call('HSET', KEYS[1], 'answer', ARGV[3]) end
apply(KEYS[1], change)
for _, member in ipairs(change.panelMembers or {}) do apply(change.roundPrefix .. member.id, member) end
return { 'created', change.id }`,

  commit: `${now}${apply}${holdsJob}
local change = cjson.decode(ARGV[1])
if (redis.call('HGET', KEYS[1], 'revision') or '0') ~= tostring(change.revision) then
  -- The client repeats a command whose reply was lost.
  local entry = redis.call('LINDEX', change.journal, change.revision)
  return entry and cjson.decode(entry).operation == change.operation and 'committed' or 'stale'
end
local lease = change.lease
if lease and not (holdsJob(KEYS[1], lease) and redis.call('HGET', lease.tabKey, 'epoch') == tostring(lease.epoch)) then
  return 'lease_lost'
end
for _, limit in ipairs(change.limits) do
  local from = limit.expiring and now or -1
  local own = tonumber(redis.call('ZSCORE', limit.key, change.id) or -1) > from and 1 or 0
  local taken = redis.call('ZCOUNT', limit.key, '(' .. from, '+inf') - own
  for _, key in ipairs(limit.alongside or {}) do taken = taken + redis.call('ZCARD', key) end
  if taken >= limit.most then return limit.refusal end
end
if ARGV[2] then redis.call('HSET', KEYS[1], 'answer', ARGV[2]) end
apply(KEYS[1], change)
return 'committed'`,

  /** Makes writes that are not a transition, if the record is still at the revision that was seen. */
  amend: `${apply}
local change = cjson.decode(ARGV[1])
if redis.call('EXISTS', KEYS[1]) == 0 or (redis.call('HGET', KEYS[1], 'revision') or '0') ~= tostring(change.revision) then return 0 end
change.indexes = change.indexes or cjson.decode(redis.call('HGET', KEYS[1], 'places') or '{}')
apply(KEYS[1], change)
return 1`,

  /** Puts a record back from the home, unless Redis has it at that revision or a later one. Its fields come last. */
  reinstate: `${apply}
local change = cjson.decode(ARGV[1])
if tonumber(redis.call('HGET', KEYS[1], 'revision') or -1) >= change.revision then return 0 end
apply(KEYS[1], change)
redis.call('HSET', KEYS[1], unpack(ARGV, 2))
return 1`,

  /** Takes a record out of Redis, unless it has left the revision that was seen or the key `unless` exists. */
  remove: `${apply}
local change = cjson.decode(ARGV[1])
if tonumber(redis.call('HGET', KEYS[1], 'revision') or change.revision) ~= change.revision then return 0 end
if change.unless and redis.call('EXISTS', change.unless) == 1 then return 0 end
for _, key in ipairs(change.pointers) do
  if redis.call('GET', key) == change.id then redis.call('DEL', key) end
end
apply(KEYS[1], change)
return 1`,
};

export const countedScripts = Object.fromEntries(
  Object.entries(recordScripts).map(([name, body]) => [name, counted(body)]),
);

export type ScriptName = keyof typeof plainScripts | keyof typeof recordScripts;
