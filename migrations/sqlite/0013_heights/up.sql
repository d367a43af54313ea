-- The height on a level. Flat zones have 0.
ALTER TABLE characters ADD COLUMN z DOUBLE PRECISION;
ALTER TABLE ground_spots ADD COLUMN z DOUBLE PRECISION NOT NULL DEFAULT 0;
