--!strict
-- What a world's tests drive players with, on top of the few functions that Rust gives.

local core: any = ...

local Player: any = {}
Player.__index = Player
Player.send, Player.request, Player.pushes = core.send, core.request, core.pushes
Player.relog, Player.go, Player.look, Player.play_quest =
	core.relog, core.go, core.look, core.play_quest
Player.log_in, Player.log_out, Player.go_to_layer, Player.grant =
	core.relog, core.log_out, core.go_to_layer, core.grant

local world: any = { advance = core.advance, call = core.call, party = core.party }
world.backend_events, world.record = core.backend_events, core.record
world.restart, world.fail_commits = core.restart, core.fail_commits

function world.join(name: string, payload: any): (any, string?, string?)
	local number, message, code = core.join(name, payload)
	return number and setmetatable({ name = name, number = number }, Player), message, code
end

function world.advance_until(isDone: () -> any, seconds: number?)
	for _ = 1, (seconds or 120) * 10 do
		if isDone() then
			return
		end
		core.advance(0.1)
	end
	error(`it did not happen within {seconds or 120} seconds`, 0)
end

local function nearest(me: any, name: string): any
	for _, other in me:nearby(math.huge) do
		if other.name == name then
			return other
		end
	end
	error(`{me.name} sees nothing called {name}`, 0)
end

function Player.walk_to(self: any, x: any, y: number?, z: number?)
	local goal = if type(x) == "table" then x else { x = x, y = y, z = z }
	local zoneBefore = self:look(function(me: any): string
		local isGoing, why = me:move_to(goal)
		assert(isGoing, why)
		return zone.name
	end)
	world.advance_until(function()
		return self:look(function(me: any): boolean
			local here = me.position
			return zone.name ~= zoneBefore
				or math.abs(here.x - goal.x) + math.abs(here.y - goal.y) < 0.2
					and math.abs(here.z - (goal.z or here.z)) < 1
		end)
	end)
end

function Player.use(self: any, name: string): (any, string?, string?)
	core.advance(0.1)
	local id, position = self:look(function(me: any): (number, any)
		local object = nearest(me, name)
		return object.id, object.position
	end)
	self:walk_to(position)
	return self:request("C_UseObjectReq", { entityId = id })
end

function Player.defeat(self: any, name: string)
	core.advance(0.1)
	local enemy = self:look(function(me: any): any
		return nearest(me, name)
	end)
	world.advance_until(function()
		return self:look(function(me: any): boolean
			assert(me.health > 0, `{me.name} has died`)
			if enemy.exists and me.target ~= enemy then
				me:attack(enemy)
			end
			return not enemy.exists
		end)
	end, 600)
end

return world, Player
