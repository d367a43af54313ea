-- The account that a dropped stack counts for, even once its owner is deleted. 0 is none.
ALTER TABLE ground_spots ADD COLUMN IF NOT EXISTS account_id BIGINT NOT NULL DEFAULT 0;
UPDATE ground_spots SET account_id =
    COALESCE((SELECT account_id FROM characters WHERE character_id = ground_spots.owner_id), 0);
