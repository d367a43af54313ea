--!strict
-- What the tests share.

local calendar = require("../../scripts/lib/calendar")

local kit = {}

function kit.join(name: string, class: string?): TestPlayer
	return (assert(world.join(name, class or "warden")))
end

function kit.equal<T>(actual: T, expected: T)
	if actual ~= expected then
		error(`expected {expected}, and got {actual}`, 2)
	end
end

-- For the results of `send`, `request` and `use`.
function kit.refused(words: string, reply: unknown, ...: any)
	local message: string?, code: string? = ...
	if reply or not string.find(`{code} {message}`, words, 1, true) then
		error(`expected a refusal with "{words}", and got {message or "none"}`, 2)
	end
end

-- Takes the server down until the cycle next begins.
function kit.skipTo(cycle: { every: number, from: number, lasts: number })
	world.restart(calendar.phase(cycle, world.utc).began_utc + cycle.every - world.utc)
end

-- Crashes the server, and brings these players back.
function kit.crash(secondsDown: number, ...: TestPlayer)
	world.restart(secondsDown)
	for _, player in { ... } do
		player:log_in()
	end
	world.advance(1)
end

-- The latest push of a kind, of those that the player has not read yet.
function kit.news(player: TestPlayer, kind: string): any
	local latest: any = nil
	for _, push in player:pushes() do
		if push.type == "S_Custom" and push.body.kind == kind then
			latest = json.decode(push.body.body)
		end
	end
	return latest
end

function kit.zoneOf(player: TestPlayer): string
	return player:look(function(): string
		return zone.name
	end)
end

function kit.money(player: TestPlayer): number?
	return player:look(function(me: Entity): number?
		return me.money
	end)
end

function kit.count(player: TestPlayer, template: number): number
	return player:look(function(me: Entity): number
		return me:count(template)
	end)
end

-- The id of a stack in the bag.
function kit.stack(player: TestPlayer, template: number): string
	return player:look(function(me: Entity): string
		for _, item in me:items() do
			if item.template == template then
				return item.id
			end
		end
		error(`{me.name} has no {template}`)
	end)
end

function kit.fillBag(player: TestPlayer)
	local STEEL_HAT = 302
	while player:grant({ give = { [STEEL_HAT] = 1 } }) do
	end
end

-- The id of an entity in the player's layer, if there is one of this name.
function kit.find(player: TestPlayer, name: string): number?
	return player:look(function(): number?
		local entity: Entity? = zone.named(name)[1]
		return entity and entity.id
	end)
end

-- Ends a long fight with one blow, and passes no time.
function kit.slay(player: TestPlayer, name: string)
	player:look(function(me: Entity)
		local victim = zone.named(name)[1]
		victim:hurt(victim.health, me)
	end)
end

function kit.walkTo(player: TestPlayer, name: string)
	player:walk_to(player:look(function(): Position
		return (assert(zone.place(name)))
	end))
end

return kit
