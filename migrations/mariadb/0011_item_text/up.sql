-- A JSON object of words that belong to this one item, such as its maker. NULL is none.
ALTER TABLE item_instances ADD COLUMN IF NOT EXISTS item_text TEXT;
