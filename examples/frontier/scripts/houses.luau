--!strict
-- Houses. Anybody may visit one, and only its owner opens its chest. A house's record, its
-- instance and its chest all have one name, which is made from the owner's id.

local request = require("./lib/request")
local tuning = require("./lib/tuning")

local function houseOf(characterId: number?): string
	return `house {characterId}`
end

zone.on_message("house.buy", function(player)
	request.mustReach(player, "homesteads")
	local verdict = player:exchange({
		reason = "house",
		charge = tuning.house_price,
		once = "house",
		records = { { key = houseOf(player.character_id), value = "built", revision = 0 } },
	})
	if not verdict.ok or verdict.duplicate then
		refuse(if verdict.ok then "You have a house already." else verdict.message)
	end
end)

zone.on_message("house.enter", function(player, body)
	request.mustReach(player, "homesteads")
	local name = request.fields(body).owner
	local owner = if type(name) == "string" then zone.character(name) else nil
	if not owner or not records.get(houseOf(owner.character_id)) then
		refuse("There is no house under that name.")
	elseif player.exists then
		zone.join_instance({ player }, "house", houseOf(owner.character_id))
	end
end)

if zone.name ~= "house" then
	return
end

-- A login opens a copy that is nobody's house.
zone.on("entered", function(event: EnteredEvent)
	if not zone.key then
		event.player:transfer("outpost")
	end
end)

local function ownChest(player: Entity): string
	request.mustReach(player, "strongbox")
	local chest = houseOf(player.character_id)
	if chest ~= zone.key then
		refuse("That chest is not yours.")
	end
	return chest
end

local function goodsIn(body: string): ({ [string]: number }?, number)
	local fields = request.fields(body)
	local stack, count, money =
		fields.stack, request.amount(fields.count), request.amount(fields.money)
	if type(stack) == "string" and stack:match("^%d+$") and #stack <= 18 and count > 0 then
		return { [stack] = count }, money
	elseif stack ~= nil or money == 0 then
		refuse("Name a stack and a count, or money.")
	end
	return nil, money
end

local function move(player: Entity, plan: Plan): Chest
	local chest = ownChest(player)
	plan.chest, plan.slots = chest, tuning.chest_slots
	local verdict = player:exchange(plan)
	if not verdict.ok then
		refuse(verdict.message)
	end
	return zone.chest(chest)
end

zone.on_message("chest.look", function(player)
	return zone.chest(ownChest(player))
end)

zone.on_message("chest.store", function(player, body)
	local stacks, money = goodsIn(body)
	return move(player, { reason = "house_chest", store = stacks, store_money = money })
end)

zone.on_message("chest.fetch", function(player, body)
	local stacks, money = goodsIn(body)
	return move(player, { reason = "house_chest", fetch = stacks, fetch_money = money })
end)
