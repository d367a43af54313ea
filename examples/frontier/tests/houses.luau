--!strict

local kit = require("./lib/kit")
local tuning = require("../scripts/lib/tuning")

local TONIC, STARTING_MONEY = 101, 150

local function toTheGate(player: TestPlayer): TestPlayer
	player:go("outpost")
	kit.walkTo(player, "Homestead Gate")
	return player
end

local function toTheChest(player: TestPlayer, owner: string): TestPlayer
	assert(toTheGate(player):send("house.enter", { owner = owner }))
	world.advance(1)
	kit.walkTo(player, "Strongbox")
	return player
end

-- A player at the chest of its new house, which has two tonics and 30 coins, and their stack's id.
local function householder(name: string): (TestPlayer, string)
	local player = toTheGate(kit.join(name))
	assert(player:send("house.buy"))
	toTheChest(player, name)
	local goods = { stack = kit.stack(player, TONIC), count = 2, money = 30 }
	return player, json.decode((assert(player:send("chest.store", goods)))).items[1].id
end

local function chestOf(player: TestPlayer): string
	local chest = json.decode((assert(player:send("chest.look"))))
	return `{chest.items[1].quantity} tonics, {chest.money} coins`
end

test("a house is bought at the gate, once, and not on credit", function()
	local ann = kit.join("Ann")
	kit.walkTo(ann, "Mailbox")
	kit.refused("too far", ann:send("house.buy"))
	assert(toTheGate(ann):send("house.buy"))
	kit.refused("already", ann:send("house.buy"))
	kit.equal(kit.money(ann), STARTING_MONEY - tuning.house_price)

	local bob = kit.join("Bob")
	kit.walkTo(bob, "Trader")
	assert(
		bob:request(
			"C_BuyReq",
			{ entityId = kit.find(bob, "Trader"), templateId = TONIC, quantity = 10 }
		)
	)
	assert(not toTheGate(bob):send("house.buy"))
	kit.refused("no house", bob:send("house.enter", { owner = "Bob" }))
	kit.refused("no house", bob:send("house.enter", { owner = "Nobody" }))
end)

test("what is in the chest outlasts a crash, and comes out again", function()
	local ann, tonics = householder("Ann")
	kit.crash(5, ann)
	kit.equal(chestOf(toTheChest(ann, "Ann")), "2 tonics, 30 coins")
	assert(ann:send("chest.fetch", { stack = tonics, count = 1, money = 30 }))
	kit.equal(chestOf(ann), "1 tonics, 0 coins")
	kit.equal(kit.count(ann, TONIC), 2)
	kit.equal(kit.money(ann), STARTING_MONEY - tuning.house_price)
end)

test("a stranger meets the owner in the house, and cannot touch its chest", function()
	local ann, tonics = householder("Ann")
	local bob = householder("Bob")
	assert(not kit.find(bob, "Ann"))
	assert(not bob:send("chest.fetch", { stack = tonics, count = 1 }))
	assert(kit.find(toTheChest(bob, "Ann"), "Ann"))
	kit.refused("not yours", bob:send("chest.look"))
	kit.refused("not yours", bob:send("chest.fetch", { stack = tonics, count = 1 }))
	kit.refused("not yours", bob:send("chest.store", { money = 1 }))
	kit.equal(chestOf(ann), "2 tonics, 30 coins")
end)

test("the chest is not opened from downstairs", function()
	local ann = householder("Ann")
	ann:walk_to(5.5, -2, 0)
	kit.refused("too far", ann:send("chest.look"))
end)

test("a full bag or a senseless request moves nothing", function()
	local ann, tonics = householder("Ann")
	assert(ann:send("chest.store", { stack = kit.stack(ann, TONIC), count = 1 }))
	kit.fillBag(ann)
	local bodies: { any } = {
		{ stack = tonics, count = 1, money = 1 },
		{ stack = tonics, count = -1 },
		{ stack = "all", count = 1 },
		{ stack = "0", count = 1 },
		{ money = 31 },
		{ money = 0.5 },
		"{",
		"{}",
	}
	for _, body in bodies do
		kit.refused("REFUSED_BY_RULES", ann:send("chest.fetch", body))
	end
	kit.equal(chestOf(ann), "3 tonics, 30 coins")
end)

test("one who logs out in a house logs in at the outpost", function()
	local ann = householder("Ann")
	ann:relog()
	world.advance(1)
	kit.equal(kit.zoneOf(ann), "outpost")
end)
