--!strict
-- zoneline test

local CROWN = 2104

local function join(name: string): TestPlayer
	return (assert(world.join(name)))
end

local function crowns(player: TestPlayer): number
	return player:look(function(me)
		return me:count(CROWN)
	end)
end

local function sees(player: TestPlayer, name: string): boolean
	return player:look(function()
		return #zone.named(name) > 0
	end)
end

local function clear(hero: TestPlayer)
	assert(hero:use("Lever"))
	hero:walk_to(10, 18)
	world.advance_until(function()
		return sees(hero, "Bone_King")
	end)
	hero:defeat("Bone_King")
	world.advance(1)
end

test("the gate is a wall until the lever is pulled", function()
	local ann = join("Ann")
	ann:go("crypt")
	assert(not pcall(ann.walk_to, ann, 10, 18, nil))
	assert(ann:use("Lever"))
	assert(not sees(ann, "Skeleton"))
	ann:walk_to(10, 18)
	assert(sees(ann, "Skeleton"))
end)

test("each member of the first party gets a crown, and nobody after them", function()
	local ann, bob, cat = join("Ann"), join("Bob"), join("Cat")
	world.party(ann, bob)
	for _, player in { ann, bob, cat } do
		player:go("crypt")
		player:look(function(me)
			me:buff("test", { attack = 10 }, 3600)
		end)
	end
	clear(ann)
	clear(cat)
	ann:relog()
	ann:go("crypt")
	world.advance(1)
	assert(crowns(ann) == 1 and crowns(bob) == 1 and crowns(cat) == 0)
	assert(world.call("first") == "Ann, Bob")
end)
