--!strict

local kit = require("./lib/kit")
local tuning = require("../scripts/lib/tuning")

local function fighter(name: string): TestPlayer
	local player = kit.join(name)
	player:go("pit")
	return player
end

local function meet(first: TestPlayer, second: TestPlayer)
	assert(first:send("arena.join"))
	assert(second:send("arena.join"))
	world.advance(1)
	assert(kit.zoneOf(first) == "arena" and kit.find(first, second.name))
end

local function match(): (TestPlayer, TestPlayer)
	local ann, bob = fighter("Ann"), fighter("Bob")
	meet(ann, bob)
	world.advance(tuning.countdown_seconds)
	return ann, bob
end

local function attack(player: TestPlayer, name: string): (any, ...any)
	return player:request("C_ActReq", { attack = kit.find(player, name) })
end

local function ladder(reader: TestPlayer): string
	local rows = {}
	for _, placing in reader:request("C_LeaderboardReq", { board = "Ladder" }).placings or {} do
		table.insert(rows, `{placing.name} {placing.score or 0}`)
	end
	return table.concat(rows, ", ")
end

local function expectBackInThePit(player: TestPlayer)
	world.advance(1)
	player:look(function(me: Entity)
		assert(zone.name == "pit" and me.health > 0)
	end)
end

test("a match is fought after a countdown, and moves points but wears nothing", function()
	local ann, bob = fighter("Ann"), fighter("Bob")
	for _, player in { ann, bob } do
		assert(player:request("C_EquipReq", { itemInstanceId = kit.stack(player, 201) }))
	end
	meet(ann, bob)
	kit.refused("CANNOT_HARM", attack(ann, "Bob"))
	world.advance(tuning.countdown_seconds)
	assert(attack(ann, "Bob"))
	world.advance_until(function()
		return kit.zoneOf(ann) == "pit"
	end)
	expectBackInThePit(bob)
	kit.equal(kit.news(bob, "match").winner, "Ann")
	kit.equal(ladder(ann), "Ann 16, Bob -16")
	kit.equal(bob:request("C_InventorySnapshotReq").equipment[1].durability, 80)
end)

test("beating a better fighter is worth more", function()
	local ann, bob = match()
	kit.slay(ann, "Bob")
	expectBackInThePit(bob)
	meet(ann, bob)
	kit.slay(bob, "Ann")
	world.advance(1)
	kit.equal(ladder(ann), "Bob 1, Ann -1")
end)

test("nobody is matched with itself, or with one who has left the queue or the game", function()
	local ann, bob, cat, dan = fighter("Ann"), fighter("Bob"), fighter("Cat"), fighter("Dan")
	assert(ann:send("arena.join"))
	kit.equal(ann:send("arena.join"), '{"place":1}')
	ann:log_out()
	kit.equal(bob:send("arena.join"), '{"place":1}')
	assert(bob:send("arena.leave"))
	meet(cat, dan)
	kit.equal(kit.zoneOf(bob), "pit")
end)

test("two matches have an arena each", function()
	local ann = match()
	meet(fighter("Cat"), fighter("Dan"))
	assert(not kit.find(ann, "Cat"))
end)

test("logging out of a match loses it", function()
	local ann, bob = match()
	bob:log_out()
	expectBackInThePit(ann)
	kit.equal(ladder(ann), "Ann 16, Bob -16")
	bob:log_in()
	expectBackInThePit(bob)
end)

test("if both log out, the first to go has lost", function()
	local ann, bob = match()
	ann:log_out()
	bob:log_out()
	world.advance(1)
	kit.equal(ladder(fighter("Cat")), "Bob 16, Ann -16")
end)

test("a commit of unknown outcome counts once", function()
	local ann, bob = match()
	world.fail_commits(1, "OUTCOME_UNKNOWN")
	kit.slay(ann, "Bob")
	world.advance(2)
	expectBackInThePit(bob)
	kit.equal(ladder(ann), "Ann 16, Bob -16")
end)

test("a match that runs out of time is a draw", function()
	local ann = match()
	world.advance(tuning.match_seconds)
	expectBackInThePit(ann)
	kit.equal(ladder(ann), "")
end)

test("a crash in a match costs nobody anything", function()
	local ann, bob = match()
	kit.crash(5, ann, bob)
	assert(kit.zoneOf(ann) ~= "arena" and kit.zoneOf(bob) ~= "arena")
	kit.equal(ladder(ann), "")
end)

test("one whose rival never comes is sent back", function()
	local ann = fighter("Ann")
	ann:look(function(me: Entity)
		zone.join_instance({ me }, "arena", json.encode({ fighters = { me.character_id, 999 } }))
	end)
	world.advance(tuning.arrival_seconds - 1)
	kit.equal(kit.zoneOf(ann), "arena")
	world.advance(1)
	expectBackInThePit(ann)
	kit.equal(ladder(ann), "")
end)
