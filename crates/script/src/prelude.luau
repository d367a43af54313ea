--!strict
-- Runs once in each new state, before the libraries are frozen.

local charge: (steps: number) -> (), resolve: (path: string) -> string, open: (name: string, env: any) -> any, utc: () -> number, random: () -> number, write: (line: string) -> (), toText: (problem: any) -> any =
	...

local libraries: any = { table = table, string = string, utf8 = utf8, buffer = buffer }
local rawlen, type, select = rawlen, type, select

local function size(value: any): number
	local kind = type(value)
	if kind == "table" then
		return rawlen(value)
	end
	return if kind == "string"
		then #value / 8
		elseif kind == "buffer" then buffer.len(value) / 8
		else 0
end

-- The interrupt does not see inside these, so each pays in advance, by the size of its subject.
local function meter(library: string, name: string, steps: (size: number, ...any) -> number)
	local plain = libraries[library][name]
	libraries[library][name] = function(subject: any, ...: any): ...any
		local cost = steps(size(subject), ...)
		if cost >= 16 then
			charge(cost)
		end
		return plain(subject, ...)
	end
end

local function linear(count: number): number
	return count / 8
end

local LINEAR: { [string]: { string } } = {
	table = { "find", "clear", "maxn", "concat" },
	utf8 = { "len", "offset" },
	buffer = { "fill", "copy" },
}
for library, names in LINEAR do
	for _, name in names do
		meter(library, name, linear)
	end
end
for _, name in { "find", "split" } do
	meter("string", name, function(count, needle)
		return linear(count) * (1 + size(needle) / 8)
	end)
end
meter("table", "sort", function(count)
	return count * math.log(count + 1, 2) / 2
end)
meter("table", "insert", function(count, ...)
	return if select("#", ...) > 1 then count / 32 else 0
end)
meter("table", "remove", function(count, position)
	return if position then count / 32 else 0
end)
meter("table", "move", function(_, first: any, last: any)
	return (last - first) / 8
end)

-- An error from Rust is caught as a string, as Luau's own are.
local globals: any, plainCall, plainHandledCall = _G, pcall, xpcall

local function caught(isOk: boolean, ...: any): (boolean, ...any)
	if isOk then
		return true, ...
	end
	return false, toText((...))
end

function globals.pcall(...: any): (boolean, ...any)
	return caught((plainCall :: any)(...))
end

function globals.xpcall(body: any, handler: any, ...: any): (boolean, ...any)
	return (plainHandledCall :: any)(body, function(problem: any)
		return handler(toText(problem))
	end, ...)
end

libraries.math, libraries.os = math, os
local floor, date, time = math.floor, os.date, os.time

function libraries.math.random(first: number?, second: number?): number
	if first == nil then
		return random()
	end
	local low, high = floor(if second then first else 1), floor(second or first)
	if low > high then
		error("the interval is empty", 2)
	end
	return low + floor(random() * (high - low + 1))
end
libraries.math.randomseed = nil

function libraries.os.time(parts: any): number
	return if parts then time(parts) else floor(utc())
end
libraries.os.clock = utc

-- Always in UTC, so that every machine gives the same.
function libraries.os.date(format: string?, when: number?): any
	local plain = (string.gsub(format or "%c", "^!", ""))
	return date("!" .. plain, when or floor(utc()))
end

local function print(...: any)
	local words = {}
	for index = 1, select("#", ...) do
		words[index] = tostring((select(index, ...)))
	end
	write(table.concat(words, "\t"))
end

-- A load of the scripts: it has its own globals and modules. Returns what runs a file once, and the globals.
local function begin(base: any): ((name: string) -> any, any)
	local env: any, results: { [string]: { any } | false } =
		setmetatable({}, { __index = base }), {}

	local function run(name: string): any
		local known = results[name]
		if known == false then
			error(`{name} is required while it is still loading`, 3)
		elseif known then
			return known[1]
		end
		results[name] = false
		local value = open(name, env)()
		results[name] = { value }
		return value
	end

	env._G, env.print = env, print
	function env.require(path: string): any
		return run(resolve(path))
	end
	return run, env
end

-- `start` answers at once, or has the task resumed with the answer.
local function waiting(start: (mayYield: boolean, ...any) -> any): (...any) -> ...any
	local function finish(isAnswered: boolean, ...: any): ...any
		if not isAnswered then
			error((...), 0)
		end
		return ...
	end
	return function(...: any): ...any
		local answer = start(coroutine.isyieldable(), ...)
		if answer ~= nil then
			return answer
		end
		return finish(coroutine.yield())
	end
end

-- Gives entities their fields and methods.
local function indexer(methods: any, fields: any): (entity: any, key: any) -> any
	return function(entity: any, key: any): any
		local method = methods[key]
		if method then
			return method
		end
		local field: (any) -> any = fields[key]
		if not field then
			error(`an entity has no field {key}`, 2)
		end
		return field(entity)
	end
end

local function guard(): (entity: any, key: any) -> ()
	return function(_: any, key: any)
		error(
			`an entity's {key} cannot be assigned; use its verbs, or a table keyed by entities`,
			2
		)
	end
end

-- Gives a table fields that are worked out when they are read. Returns __index and __newindex.
local function computer(fields: any): ((any, any) -> any, (any, any, any) -> ())
	local function read(subject: any, key: any): any
		local field: (any) -> any = fields[key]
		if not field then
			error(`there is no field or function {key} here`, 2)
		end
		return field(subject)
	end
	local function assign(subject: any, key: any, value: any)
		if fields[key] then
			error(`{key} cannot be assigned`, 2)
		end
		rawset(subject, key, value)
	end
	return read, assign
end

return { begin = begin, computer = computer, guard = guard, waiting = waiting, indexer = indexer }
