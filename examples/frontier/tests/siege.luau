--!strict

local kit = require("./lib/kit")
local tuning = require("../scripts/lib/tuning")

local STEEL_HAT, PRICE, TAX = 302, 40, 4

local function toTheDesk(player: TestPlayer)
	player:go("outpost")
	kit.walkTo(player, "Guild Desk")
end

local function leader(name: string, guild: string): TestPlayer
	local player = kit.join(name)
	toTheDesk(player)
	assert(player:request("C_GuildCreateReq", { name = guild }))
	player:go("keep")
	world.advance(1)
	return player
end

local function isGateOpen(player: TestPlayer): boolean
	return player:look(function(): boolean
		return assert(zone.door("gate")).is_open
	end)
end

local function isInside(player: TestPlayer): boolean
	return player:look(function(me: Entity): boolean
		return table.find(zone.in_region("bailey"), me) ~= nil
	end)
end

local function breach(player: TestPlayer)
	kit.slay(player, "Gate")
	world.advance(1)
end

local function raiseBanner(player: TestPlayer)
	assert(player:use("Banner"))
	world.advance(tuning.banner_seconds + 1)
end

-- Ann's Red Hand holds the keep, and the siege goes on.
local function conquest(): TestPlayer
	kit.skipTo(tuning.siege)
	local ann = leader("Ann", "Red Hand")
	breach(ann)
	raiseBanner(ann)
	return ann
end

local function holderAsSeenBy(player: TestPlayer): string?
	player:go("outpost")
	player:go("keep")
	world.advance(1)
	return kit.news(player, "keep").holder
end

local function paysForAHat(name: string): number
	local shopper = kit.join(name)
	shopper:go("keep")
	kit.walkTo(shopper, "Armourer")
	local before = assert(kit.money(shopper))
	local order = { entityId = kit.find(shopper, "Armourer"), templateId = STEEL_HAT, quantity = 1 }
	assert(shopper:request("C_BuyReq", order))
	return before - assert(kit.money(shopper))
end

local function vaultOf(player: TestPlayer): number
	toTheDesk(player)
	return tonumber(player:request("C_GuildVaultReq").money) or 0
end

test("in peace the gate is open, and the banner cannot be taken", function()
	local ann = leader("Ann", "Red Hand")
	assert(isGateOpen(ann) and not kit.find(ann, "Gate"))
	kit.refused("only in a siege", ann:use("Banner"))
	kit.equal(paysForAHat("Bob"), PRICE)
end)

test("a siege begins and ends on time, and puts strangers out first", function()
	world.restart(tuning.siege.from - 20)
	local ann = leader("Ann", "Red Hand")
	kit.walkTo(ann, "courtyard")
	assert(isInside(ann))
	world.advance(20)
	assert(not isGateOpen(ann) and kit.find(ann, "Gate") and not isInside(ann))
	world.advance(tuning.siege.lasts)
	assert(isGateOpen(ann) and not kit.find(ann, "Gate"))
	kit.equal(holderAsSeenBy(ann), nil)
end)

test("only a guild can fight, or take the keep", function()
	kit.skipTo(tuning.siege)
	local ann, bob = leader("Ann", "Red Hand"), kit.join("Bob")
	bob:go("keep")
	local attack = { attack = kit.find(ann, "Gate") }
	kit.refused("CANNOT_HARM", bob:request("C_ActReq", attack))
	kit.refused("CANNOT_HARM", ann:request("C_ActReq", { attack = kit.find(ann, "Bob") }))
	assert(ann:request("C_ActReq", attack))
	breach(ann)
	kit.refused("Only another guild", bob:use("Banner"))
end)

test("the holder's vault gets the tax, after the siege and a restart too", function()
	local ann = conquest()
	kit.equal(paysForAHat("Bob"), PRICE + TAX)
	kit.crash(tuning.siege.lasts, ann)
	kit.equal(paysForAHat("Cat"), PRICE + TAX)
	kit.equal(vaultOf(ann), 2 * TAX)
end)

test("a restart in mid-siege keeps the gate as it was, standing or broken", function()
	kit.skipTo(tuning.siege)
	local ann = leader("Ann", "Red Hand")
	kit.crash(60, ann)
	ann:go("keep")
	assert(not isGateOpen(ann))
	breach(ann)
	assert(ann:use("Banner"))
	kit.crash(60, ann)
	kit.equal(holderAsSeenBy(ann), nil)
	assert(isGateOpen(ann) and not kit.find(ann, "Gate"))
	raiseBanner(ann)
	kit.equal(holderAsSeenBy(ann), "Red Hand")
end)

test("a bearer who steps off the dais, dies or logs out raises nothing", function()
	kit.skipTo(tuning.siege)
	local ann = leader("Ann", "Red Hand")
	breach(ann)
	local mishaps: { () -> () } = {
		function()
			kit.walkTo(ann, "courtyard")
		end,
		function()
			ann:relog()
		end,
		function()
			kit.slay(ann, "Ann")
		end,
	}
	for _, mishap in mishaps do
		assert(ann:use("Banner"))
		mishap()
		world.advance(tuning.banner_seconds + 1)
		kit.equal(holderAsSeenBy(ann), nil)
	end
end)

test("a rival takes the keep only once no defender lives on the dais", function()
	local ann, bob = conquest(), leader("Bob", "Blue Sky")
	raiseBanner(bob)
	kit.equal(holderAsSeenBy(bob), "Red Hand")
	kit.slay(bob, ann.name)
	raiseBanner(bob)
	kit.equal(holderAsSeenBy(bob), "Blue Sky")
	kit.equal(paysForAHat("Cat"), PRICE + TAX)
	kit.equal(vaultOf(bob), TAX)
end)

test("the next siege has a new gate, which the holders pass and cannot harm", function()
	local ann = conquest()
	kit.crash(tuning.siege.every, ann)
	local bob = leader("Bob", "Blue Sky")
	ann:go("outpost")
	ann:go("keep")
	kit.refused("CANNOT_HARM", ann:request("C_ActReq", { attack = assert(kit.find(ann, "Gate")) }))
	kit.refused("only to the keep's holders", bob:use("Postern"))
	assert(ann:use("Postern"))
	world.advance(1)
	assert(isInside(ann))
end)

test("one who logs out inside the walls does not log in behind the gate", function()
	local ann = leader("Ann", "Red Hand")
	kit.walkTo(ann, "courtyard")
	ann:log_out()
	kit.skipTo(tuning.siege)
	world.advance(1)
	ann:log_in()
	world.advance(1)
	assert(kit.zoneOf(ann) == "keep" and not isInside(ann))
end)

test("a new guild with an ended one's name does not inherit its keep", function()
	local ann = conquest()
	assert(ann:request("C_GuildLeaveReq"))
	local bob = leader("Bob", "Red Hand")
	paysForAHat("Cat")
	kit.equal(vaultOf(bob), 0)
	kit.crash(tuning.siege.lasts, bob)
	kit.equal(holderAsSeenBy(bob), nil)
	kit.equal(paysForAHat("Dan"), PRICE)
end)
