--!strict
-- What a handler checks before it trusts a client's message. Each refuses by itself.

local request = {}

function request.fields(body: string): { [string]: unknown }
	local isJson, fields = pcall(json.decode, body)
	if not isJson or type(fields) ~= "table" then
		refuse("The body must be a JSON object.")
	end
	return fields
end

-- A whole number, which is 0 if it was left out.
function request.amount(value: unknown): number
	local amount = if value == nil then 0 else value
	if type(amount) == "number" and amount >= 0 and amount <= 1e9 and amount % 1 == 0 then
		return amount
	end
	return refuse("An amount must be a whole number, from 0 to 1,000,000,000.")
end

function request.mustReach(player: Entity, class: string)
	for _, object in zone.objects(class) do
		if player:can_reach(object) then
			return
		end
	end
	refuse("You are too far away.")
end

return request
