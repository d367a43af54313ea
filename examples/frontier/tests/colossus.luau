--!strict

local kit = require("./lib/kit")
local tuning = require("../scripts/lib/tuning")

local HEART_OF_THE_MESA = 303

local function hunter(name: string, layer: number): TestPlayer
	local player = kit.join(name)
	player:go_to_layer("wilds", layer)
	world.advance(1)
	return player
end

local function lettersOf(player: TestPlayer): { any }
	player:go("outpost")
	kit.walkTo(player, "Mailbox")
	return assert(player:request("C_MailListReq")).letters or {}
end

test("the Colossus stands only in its hour", function()
	kit.skipTo(tuning.colossus)
	local ann = hunter("Ann", 0)
	assert(kit.find(ann, "Colossus"))
	kit.crash(tuning.colossus.lasts - 10, ann)
	ann:go("wilds")
	assert(kit.find(ann, "Colossus"))
	world.advance(10)
	assert(not kit.find(ann, "Colossus"))
end)

test("its fall in one layer ends it in the others, and in those that open later", function()
	kit.skipTo(tuning.colossus)
	local ann, bob = hunter("Ann", 0), hunter("Bob", 1)
	assert(kit.find(bob, "Colossus"))
	kit.slay(ann, "Colossus")
	world.advance(1)
	assert(not kit.find(bob, "Colossus") and not kit.find(hunter("Cat", 2), "Colossus"))
	assert(#lettersOf(ann) == 1 and #lettersOf(bob) == 0)
end)

test("two layers that both fell it have one prize between them", function()
	kit.skipTo(tuning.colossus)
	local ann, bob = hunter("Ann", 0), hunter("Bob", 1)
	-- Ann's claim is held up, so Bob's overtakes it.
	world.fail_commits(1, "BUSY")
	kit.slay(ann, "Colossus")
	kit.slay(bob, "Colossus")
	world.advance(5)
	assert(#lettersOf(ann) == 0 and #lettersOf(bob) == 1)
end)

test("the prize is for who did the most, even if offline, and not for the last blow", function()
	kit.skipTo(tuning.colossus)
	local ann, bob = hunter("Ann", 0), hunter("Bob", 0)
	ann:look(function(me: Entity)
		local colossus = zone.named("Colossus")[1]
		colossus:hurt(colossus.health - 1, me)
	end)
	kit.slay(bob, "Colossus")
	ann:log_out()
	world.advance(1)
	ann:log_in()
	assert(#lettersOf(ann) == 1 and #lettersOf(bob) == 0)
end)

test("a crash does not raise it again, and the next rising has its own prize", function()
	kit.skipTo(tuning.colossus)
	local ann = hunter("Ann", 0)
	kit.slay(ann, "Colossus")
	world.advance(1)
	kit.crash(5, ann)
	ann:go("wilds")
	assert(not kit.find(ann, "Colossus"))
	kit.equal(#lettersOf(ann), 1)

	kit.crash(tuning.colossus.every, ann)
	ann:go("wilds")
	kit.slay(ann, "Colossus")
	world.advance(1)
	kit.equal(#lettersOf(ann), 2)
end)

test("a crash before the prize is stored leaves it to be won", function()
	kit.skipTo(tuning.colossus)
	local ann = hunter("Ann", 0)
	world.fail_commits(1, "BUSY")
	kit.slay(ann, "Colossus")
	world.advance(0.5)
	kit.crash(5, ann)
	kit.equal(#lettersOf(ann), 0)
	ann:go("wilds")
	assert(kit.find(ann, "Colossus"))
end)

test("a failing database neither loses the prize nor doubles it", function()
	for _, failure in { "BUSY", "OUTCOME_UNKNOWN" } do
		kit.skipTo(tuning.colossus)
		local player = hunter(failure:sub(1, 4), 0)
		world.fail_commits(2, failure :: any)
		kit.slay(player, "Colossus")
		world.advance(5)
		kit.equal(#lettersOf(player), 1)
	end
end)

test("the prize waits for room in a full bag", function()
	kit.skipTo(tuning.colossus)
	local ann = hunter("Ann", 0)
	local tonics = kit.stack(ann, 101)
	kit.fillBag(ann)
	kit.slay(ann, "Colossus")
	world.advance(1)
	local letter = { letterId = lettersOf(ann)[1].letterId }
	kit.refused("NO_ROOM", ann:request("C_MailTakeReq", letter))
	assert(ann:request("C_DestroyReq", { itemInstanceId = tonics, quantity = 3 }))
	assert(ann:request("C_MailTakeReq", letter))
	kit.equal(kit.count(ann, HEART_OF_THE_MESA), 1)
end)
