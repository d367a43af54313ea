--!strict
-- The database, for work that must get done: each of these waits out one that is slow or down.

local RETRY_SECONDS = 1

local store = {}

local function isWorthRepeating(verdict: Verdict): boolean
	return verdict.code == "BUSY" or verdict.code == "OUTCOME_UNKNOWN"
end

-- Calls a verb that reads, and so throws while the database fails.
function store.insist(read: (...any) -> ...any, ...: any): ...any
	local results = table.pack(pcall(read, ...))
	while not results[1] do
		print(`the database has failed: {results[2]}`)
		task.wait(RETRY_SECONDS)
		results = table.pack(pcall(read, ...))
	end
	return table.unpack(results :: any, 2, results.n)
end

-- The record's decoded value or nil, and its revision.
function store.read(key: string): (any, number)
	local text, revision = store.insist(records.get, key)
	return text and json.decode(text), revision
end

-- Sets one field of a record that holds a table.
function store.set(key: string, field: string, value: any)
	while true do
		local fields, revision = store.read(key)
		fields = fields or {}
		fields[field] = value
		local verdict = records.set(key, json.encode(fields), revision)
		if verdict.ok then
			return
		end
		assert(isWorthRepeating(verdict) or verdict.code == "REVISION_MISMATCH", verdict.message)
		task.wait(RETRY_SECONDS)
	end
end

-- The plan's `once` makes a repeat harmless.
function store.commit(plan: Commit)
	local verdict = zone.commit(plan)
	while isWorthRepeating(verdict) do
		task.wait(RETRY_SECONDS)
		verdict = zone.commit(plan)
	end
	assert(verdict.ok, verdict.message)
end

return store
